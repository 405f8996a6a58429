<?xml version="1.0" encoding="UTF-8"?>
<feed xmlns="http://www.w3.org/2005/Atom"
      xmlns:sea="urn:example:sea-state">
  <title>Harbour notices</title>
  <updated>2026-03-21T06:00:00Z</updated>
  <!-- Heights are in metres above chart datum. -->
  <entry xml:lang="en">
    <title>Spring tide floods the lower quay</title>
    <updated>2026-03-21T06:00:00Z</updated>
    <category term="tides"/>
    <sea:height>5.8</sea:height>
  </entry>
  <entry xml:lang="en">
    <title>North pier closed for repairs</title>
    <updated>2026-03-18T09:30:00Z</updated>
    <category term="works"/>
  </entry>
  <entry xml:lang="fr">
    <title>Marée basse : chenal fermé à midi</title>
    <updated>2026-03-14T07:15:00Z</updated>
    <category term="tides"/>
    <sea:height>0.4</sea:height>
  </entry>
  <entry xml:lang="en">
    <title>Neap tides &amp; calm water all week</title>
    <updated>2026-03-09T08:00:00Z</updated>
    <category term="tides"/>
    <sea:height>3.1</sea:height>
  </entry>
</feed>
