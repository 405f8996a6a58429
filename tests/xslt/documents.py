"""Made-up sources for published stylesheets."""

_CHAPTER = """
<chapter id="c{n}"><title>Keeping hive {n}</title>
 <para>A colony<indexterm><primary>colony</primary><secondary>size {n}</secondary></indexterm>
  needs <emphasis>room</emphasis>, <quote>as Ærø's keepers say</quote>.<footnote><para>See
  <xref linkend="t{n}"/> and <ulink url="https://example.org/?a={n}&amp;b">this</ulink>.</para>
  </footnote> Run <command>weigh</command> <option>--all</option>
  on <filename>h{n}</filename>.</para>
 <section id="s{n}"><title>Frames &amp; foundation</title>
  <itemizedlist><listitem><para>Brood, in <xref linkend="c1"/></para></listitem>
   <listitem><orderedlist numeration="loweralpha"><listitem><para>Honey</para></listitem>
   <listitem><para>Pollen <citation>AB</citation></para></listitem></orderedlist></listitem>
  </itemizedlist>
  <note><para>Work <link linkend="s{n}">slowly</link>, and keep
   <literal>x &lt; 3</literal>.</para></note>
  <table id="t{n}"><title>Yields</title><tgroup cols="3">
   <colspec colname="a" colwidth="2*"/><colspec colname="b" colwidth="1*"/><colspec colname="c"/>
   <thead><row><entry>Year</entry><entry namest="b" nameend="c">Weight</entry></row></thead>
   <tbody><row><entry morerows="1">2020</entry><entry>12</entry><entry>kg</entry></row>
   <row><entry align="right">{n}</entry><entry>kg</entry></row></tbody></tgroup></table>
  <section><title>Records</title>
   <example><title>A log</title><programlisting>for hive in yard:
    weigh(<replaceable>hive</replaceable>)</programlisting></example>
   <figure><title>The yard</title><mediaobject><imageobject><imagedata fileref="y.png" width="5cm"/>
    </imageobject><textobject><phrase>Hives</phrase></textobject></mediaobject></figure>
   <variablelist><varlistentry><term>Super</term><listitem><para>A box above the
    <glossterm linkend="g">brood</glossterm>.</para></listitem></varlistentry></variablelist>
   <procedure><step><para>Smoke.</para></step><step><para>Lift the lid.</para></step></procedure>
  </section>
 </section>
</chapter>"""


def book(chapters):
    """DocBook 4, of about 2 KB for each chapter."""
    return f"""<book lang="en"><bookinfo><title>Bees</title><copyright><year>2020</year>
<year>2021</year><holder>The yard</holder></copyright></bookinfo>
<preface><title>Why</title><para>For the honey.</para></preface>
{"".join(_CHAPTER.format(n=n) for n in range(1, chapters + 1))}
<glossary><glossentry id="g"><glossterm>Brood</glossterm><glossdef><para>Young bees.</para>
</glossdef></glossentry></glossary>
<bibliography><biblioentry><abbrev>AB</abbrev><title>A book</title></biblioentry></bibliography>
<index/></book>"""


def scan(hosts):
    """What `nmap -oX` writes, with addresses that are kept for documentation."""
    ports = "".join(
        f'<port protocol="tcp" portid="{port}"><state state="{state}" reason="syn-ack"/>'
        f'<service name="{name}" product="Daemon" version="1.{port}"/>'
        f'<script id="banner" output="ready &lt;{port}&gt;"/></port>'
        for port, state, name in (
            (22, "open", "ssh"),
            (25, "filtered", "smtp"),
            (80, "closed", "http"),
        )
    )
    found = "".join(
        f'<host><status state="{"up" if n % 4 else "down"}" reason="arp"/>'
        f'<address addr="192.0.2.{n * 7 % 250}" addrtype="ipv4"/>'
        f'<hostnames><hostname name="h{n}.example" type="PTR"/></hostnames>'
        f'<ports><extraports state="closed" count="997"/>{ports}</ports>'
        '<os><osmatch name="Linux" accuracy="95"/></os><uptime seconds="9" lastboot="Monday"/>'
        '<trace port="80" proto="tcp"><hop ttl="1" ipaddr="192.0.2.1" rtt="0.5"/></trace></host>'
        for n in range(hosts)
    )
    return (
        '<nmaprun scanner="nmap" args="nmap -A" startstr="Monday" version="7.93">'
        f'<verbose level="0"/><debugging level="0"/>{found}<runstats><finished timestr="Monday" '
        f'summary="done"/><hosts up="1" down="0" total="{hosts}"/></runstats></nmaprun>'
    )


def manual_page(options):
    entries = "".join(
        f"<varlistentry><term><option>--frame-{n}</option> <replaceable>N</replaceable></term>"
        f"<listitem><para>Weighs frame {n} \u2014 see <citerefentry><refentrytitle>hive"
        "</refentrytitle><manvolnum>5</manvolnum></citerefentry>. It's in <filename>.hive"
        "</filename>.</para><screen>weigh \\\n  --all</screen></listitem></varlistentry>"
        for n in range(options)
    )
    return f"""<refentry><refentryinfo><date>2020-05-01</date><productname>Yard</productname>
</refentryinfo><refmeta><refentrytitle>weigh</refentrytitle><manvolnum>1</manvolnum></refmeta>
<refnamediv><refname>weigh</refname><refpurpose>weigh a hive</refpurpose></refnamediv>
<refsynopsisdiv><cmdsynopsis><command>weigh</command><group><arg>-a</arg><arg>-b</arg></group>
<arg rep="repeat" choice="plain">HIVE</arg></cmdsynopsis></refsynopsisdiv>
<refsect1><title>Options</title><variablelist>{entries}</variablelist></refsect1></refentry>"""


def rules(patterns):
    body = "".join(
        f'<pattern id="p{n}"><title>Lines</title><rule context="o:line[@kind = {n}]">'
        f'<let name="n" value="@n"/><assert test="$n > 0" id="a{n}" flag="fatal">No '
        '<name/> has <value-of select="$n"/>.</assert><report test="*">Parts.</report></rule>'
        "</pattern>"
        for n in range(patterns)
    )
    head = 'xmlns="http://purl.oclc.org/dsdl/schematron"'
    return f'<schema {head}><ns prefix="o" uri="urn:o"/>{body}</schema>'
