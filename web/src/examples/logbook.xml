<!DOCTYPE logbook SYSTEM "logbook.dtd">
<logbook>
  <crew id="mate">Mate</crew>
  <watch keeper="mate" sea="calm">Left &port; at first light.</watch>
  <watch keeper="cook" sea="lumpy">Reefed the mainsail.</watch>
</logbook>
