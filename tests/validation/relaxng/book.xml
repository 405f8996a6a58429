<book xmlns="http://docbook.org/ns/docbook" xmlns:xlink="http://www.w3.org/1999/xlink" version="5.0">
  <info>
    <title>Keeping bees</title>
    <author><orgname>The apiary</orgname></author>
    <pubdate>2024-05-01</pubdate>
  </info>
  <chapter xml:id="hives">
    <title>Hives</title>
    <para>A hive has <emphasis role="bold">frames</emphasis>; see <xref linkend="parts"/>.<footnote xml:id="note"><para>Mostly ten.</para></footnote></para>
    <orderedlist numeration="arabic" startingnumber="2">
      <listitem><para>Light the smoker.</para></listitem>
      <listitem><para>Lift the <link xlink:href="lid.html">lid</link>.<footnoteref linkend="note"/></para></listitem>
    </orderedlist>
    <table xml:id="parts" frame="all">
      <title>Parts</title>
      <tgroup cols="2">
        <colspec colname="a" colnum="1"/>
        <thead><row><entry>Part</entry><entry align="right">Count</entry></row></thead>
        <tbody><row><entry morerows="0">Frame</entry><entry><para>10</para></entry></row></tbody>
      </tgroup>
    </table>
    <section>
      <title>Pictures</title>
      <figure>
        <title>A frame</title>
        <mediaobject><imageobject><imagedata fileref="frame.png" scale="50"/></imageobject></mediaobject>
      </figure>
      <informaltable><tr><td colspan="2">Wax</td></tr></informaltable>
      <programlisting linenumbering="numbered">count(//bee)</programlisting>
      <variablelist>
        <varlistentry><term>Drone</term><listitem><para>A male.<indexterm><primary>drone</primary></indexterm></para></listitem></varlistentry>
      </variablelist>
    </section>
  </chapter>
</book>
