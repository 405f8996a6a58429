<!DOCTYPE book PUBLIC "-//OASIS//DTD DocBook XML V4.5//EN" "http://www.oasis-open.org/docbook/xml/4.5/docbookx.dtd">
<book lang="en">
  <bookinfo>
    <title>Keeping bees</title>
    <copyright><year>2026</year><holder>The apiary</holder></copyright>
    <abstract><para>A first year &mdash; from spring to winter.</para></abstract>
  </bookinfo>
  <chapter id="hive" status="draft">
    <title>The hive</title>
    <para>See <xref linkend="tools"/> and <ulink url="hive.html">the <emphasis role="bold">plan</emphasis></ulink>.<footnote id="note"><para>Not to scale.</para></footnote></para>
    <sect1 id="tools">
      <title>Tools</title>
      <itemizedlist spacing="compact">
        <listitem><para>A smoker<indexterm><primary>smoker</primary></indexterm></para></listitem>
        <listitem><para>A <link linkend="hive">hive</link> tool</para></listitem>
      </itemizedlist>
      <variablelist>
        <varlistentry><term>Frame</term><listitem><para>Holds the comb.</para></listitem></varlistentry>
      </variablelist>
      <figure float="0">
        <title>A frame</title>
        <mediaobject><imageobject><imagedata fileref="frame.png" format="PNG"/></imageobject></mediaobject>
      </figure>
    </sect1>
    <sect1>
      <title>Harvest</title>
      <table frame="all">
        <title>Yield</title>
        <tgroup cols="2">
          <colspec colname="month" align="left"/>
          <thead><row><entry>Month</entry><entry>kg</entry></row></thead>
          <tbody><row><entry colname="month">June</entry><entry>12</entry></row></tbody>
        </tgroup>
      </table>
      <programlisting format="linespecific">weigh --hive 1</programlisting>
      <warning><para>Wear a veil.</para></warning>
    </sect1>
  </chapter>
  <appendix><title>Terms</title><simpara>Brood, comb and queen.</simpara></appendix>
</book>
