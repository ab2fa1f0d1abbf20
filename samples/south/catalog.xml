<?xml version="1.0" encoding="UTF-8"?>
<collection xmlns="http://www.loc.gov/MARC21/slim">
<record>
  <leader>00000nam a2200000 a 4500</leader>
  <controlfield tag="001">b2001</controlfield>
  <controlfield tag="005">20240115120000.0</controlfield>
  <controlfield tag="008">240115s2003    enk           000 1 eng d</controlfield>
  <datafield tag="020" ind1=" " ind2=" "><subfield code="a">1999900014 (pbk.)</subfield></datafield>
  <datafield tag="100" ind1="1" ind2=" "><subfield code="a">Austen, Jane,</subfield><subfield code="d">1775-1817.</subfield></datafield>
  <datafield tag="245" ind1="1" ind2="0"><subfield code="a">Pride and prejudice /</subfield><subfield code="c">Jane Austen.</subfield></datafield>
  <datafield tag="260" ind1=" " ind2=" "><subfield code="a">London :</subfield><subfield code="b">Harbour Classics,</subfield><subfield code="c">2003.</subfield></datafield>
  <datafield tag="300" ind1=" " ind2=" "><subfield code="a">xii, 376 p. ;</subfield><subfield code="c">22 cm</subfield></datafield>
  <datafield tag="650" ind1=" " ind2="0"><subfield code="a">Sisters</subfield><subfield code="z">England</subfield><subfield code="v">Fiction.</subfield></datafield>
  <datafield tag="650" ind1=" " ind2="0"><subfield code="a">Courtship</subfield><subfield code="v">Fiction.</subfield></datafield>
  <datafield tag="852" ind1=" " ind2=" "><subfield code="a">South campus</subfield><subfield code="b">Stacks</subfield></datafield>
</record>
<record>
  <leader>00000nam a2200000 a 4500</leader>
  <controlfield tag="001">b2002</controlfield>
  <controlfield tag="005">20240115120000.0</controlfield>
  <controlfield tag="008">240115s2011    fr            000 1 fre d</controlfield>
  <datafield tag="020" ind1=" " ind2=" "><subfield code="a">9781999900038</subfield></datafield>
  <datafield tag="100" ind1="1" ind2=" "><subfield code="a">Austen, Jane,</subfield><subfield code="d">1775-1817.</subfield></datafield>
  <datafield tag="240" ind1="1" ind2="0"><subfield code="a">Pride and prejudice.</subfield><subfield code="l">French</subfield></datafield>
  <datafield tag="245" ind1="1" ind2="0"><subfield code="a">Orgueil et préjugés /</subfield><subfield code="c">Jane Austen.</subfield></datafield>
  <datafield tag="260" ind1=" " ind2=" "><subfield code="a">Paris :</subfield><subfield code="b">Éditions du Quai,</subfield><subfield code="c">2011.</subfield></datafield>
  <datafield tag="300" ind1=" " ind2=" "><subfield code="a">448 p. ;</subfield><subfield code="c">22 cm</subfield></datafield>
  <datafield tag="650" ind1=" " ind2="0"><subfield code="a">Sisters</subfield><subfield code="z">England</subfield><subfield code="v">Fiction.</subfield></datafield>
  <datafield tag="852" ind1=" " ind2=" "><subfield code="a">South campus</subfield><subfield code="b">Stacks</subfield></datafield>
</record>
<record>
  <leader>00000nam a2200000 a 4500</leader>
  <controlfield tag="001">b2003</controlfield>
  <controlfield tag="005">20240115120000.0</controlfield>
  <controlfield tag="008">240115s2004    enk           000 1 eng d</controlfield>
  <datafield tag="020" ind1=" " ind2=" "><subfield code="a">1999900049 (pbk.)</subfield></datafield>
  <datafield tag="100" ind1="1" ind2=" "><subfield code="a">Austen, Jane,</subfield><subfield code="d">1775-1817.</subfield></datafield>
  <datafield tag="245" ind1="1" ind2="0"><subfield code="a">Emma /</subfield><subfield code="c">Jane Austen.</subfield></datafield>
  <datafield tag="260" ind1=" " ind2=" "><subfield code="a">London :</subfield><subfield code="b">Harbour Classics,</subfield><subfield code="c">2004.</subfield></datafield>
  <datafield tag="300" ind1=" " ind2=" "><subfield code="a">474 p. ;</subfield><subfield code="c">22 cm</subfield></datafield>
  <datafield tag="650" ind1=" " ind2="0"><subfield code="a">Young women</subfield><subfield code="z">England</subfield><subfield code="v">Fiction.</subfield></datafield>
  <datafield tag="852" ind1=" " ind2=" "><subfield code="a">South campus</subfield><subfield code="b">Stacks</subfield></datafield>
</record>
<record>
  <leader>00000nam a2200000 a 4500</leader>
  <controlfield tag="001">b2004</controlfield>
  <controlfield tag="005">20240115120000.0</controlfield>
  <controlfield tag="008">240115s2008    mau           000 1 eng d</controlfield>
  <datafield tag="020" ind1=" " ind2=" "><subfield code="a">9781999900069</subfield></datafield>
  <datafield tag="100" ind1="1" ind2=" "><subfield code="a">Verne, Jules,</subfield><subfield code="d">1828-1905.</subfield></datafield>
  <datafield tag="240" ind1="1" ind2="0"><subfield code="a">Tour du monde en quatre-vingts jours.</subfield><subfield code="l">English</subfield></datafield>
  <datafield tag="245" ind1="1" ind2="0"><subfield code="a">Around the world in eighty days /</subfield><subfield code="c">Jules Verne.</subfield></datafield>
  <datafield tag="260" ind1=" " ind2=" "><subfield code="a">Boston :</subfield><subfield code="b">Lantern Press,</subfield><subfield code="c">2008.</subfield></datafield>
  <datafield tag="300" ind1=" " ind2=" "><subfield code="a">252 p. ;</subfield><subfield code="c">22 cm</subfield></datafield>
  <datafield tag="650" ind1=" " ind2="0"><subfield code="a">Voyages around the world</subfield><subfield code="v">Fiction.</subfield></datafield>
  <datafield tag="852" ind1=" " ind2=" "><subfield code="a">South campus</subfield><subfield code="b">Stacks</subfield></datafield>
</record>
<record>
  <leader>00000nam a2200000 a 4500</leader>
  <controlfield tag="001">b2005</controlfield>
  <controlfield tag="005">20240115120000.0</controlfield>
  <controlfield tag="008">240115s2009    enk           000 0 eng d</controlfield>
  <datafield tag="020" ind1=" " ind2=" "><subfield code="a">9781999900076</subfield></datafield>
  <datafield tag="050" ind1=" " ind2="4"><subfield code="a">QH365</subfield><subfield code="b">.O2 2009</subfield></datafield>
  <datafield tag="100" ind1="1" ind2=" "><subfield code="a">Darwin, Charles,</subfield><subfield code="d">1809-1882.</subfield></datafield>
  <datafield tag="245" ind1="1" ind2="0"><subfield code="a">On the origin of species /</subfield><subfield code="c">Charles Darwin.</subfield></datafield>
  <datafield tag="260" ind1=" " ind2=" "><subfield code="a">London :</subfield><subfield code="b">Harbour Classics,</subfield><subfield code="c">2009.</subfield></datafield>
  <datafield tag="300" ind1=" " ind2=" "><subfield code="a">xxi, 517 p. ;</subfield><subfield code="c">22 cm</subfield></datafield>
  <datafield tag="650" ind1=" " ind2="0"><subfield code="a">Evolution (Biology)</subfield></datafield>
  <datafield tag="650" ind1=" " ind2="0"><subfield code="a">Natural selection.</subfield></datafield>
  <datafield tag="852" ind1=" " ind2=" "><subfield code="a">South campus</subfield><subfield code="b">Stacks</subfield></datafield>
</record>
<record>
  <leader>00000nam a2200000 a 4500</leader>
  <controlfield tag="001">b2006</controlfield>
  <controlfield tag="005">20240115120000.0</controlfield>
  <controlfield tag="008">240115s2020    mau     o     000 0 eng d</controlfield>
  <datafield tag="020" ind1=" " ind2=" "><subfield code="a">9781999900083</subfield></datafield>
  <datafield tag="100" ind1="1" ind2=" "><subfield code="a">Darwin, Charles,</subfield><subfield code="d">1809-1882.</subfield></datafield>
  <datafield tag="245" ind1="1" ind2="0"><subfield code="a">On the origin of species /</subfield><subfield code="c">Charles Darwin.</subfield></datafield>
  <datafield tag="260" ind1=" " ind2=" "><subfield code="a">Boston :</subfield><subfield code="b">Lantern Press,</subfield><subfield code="c">2020.</subfield></datafield>
  <datafield tag="300" ind1=" " ind2=" "><subfield code="a">1 online resource (488 p.)</subfield></datafield>
  <datafield tag="650" ind1=" " ind2="0"><subfield code="a">Evolution (Biology)</subfield></datafield>
  <datafield tag="856" ind1="4" ind2="0"><subfield code="u">https://books.example/origin</subfield><subfield code="z">Read online</subfield></datafield>
</record>
<record>
  <leader>00000nam a2200000 a 4500</leader>
  <controlfield tag="001">b2007</controlfield>
  <controlfield tag="005">20240115120000.0</controlfield>
  <controlfield tag="008">240115s2001    enk           000 0 eng d</controlfield>
  <datafield tag="020" ind1=" " ind2=" "><subfield code="a">199990009X (pbk.)</subfield></datafield>
  <datafield tag="100" ind1="1" ind2=" "><subfield code="a">Darwin, Charles,</subfield><subfield code="d">1809-1882.</subfield></datafield>
  <datafield tag="245" ind1="1" ind2="4"><subfield code="a">The voyage of the Beagle /</subfield><subfield code="c">Charles Darwin.</subfield></datafield>
  <datafield tag="260" ind1=" " ind2=" "><subfield code="a">London :</subfield><subfield code="b">Harbour Classics,</subfield><subfield code="c">2001.</subfield></datafield>
  <datafield tag="300" ind1=" " ind2=" "><subfield code="a">432 p. ;</subfield><subfield code="c">22 cm</subfield></datafield>
  <datafield tag="650" ind1=" " ind2="0"><subfield code="a">Natural history.</subfield></datafield>
  <datafield tag="650" ind1=" " ind2="0"><subfield code="a">Voyages around the world.</subfield></datafield>
  <datafield tag="852" ind1=" " ind2=" "><subfield code="a">South campus</subfield><subfield code="b">Stacks</subfield></datafield>
</record>
<record>
  <leader>00000nam a2200000 a 4500</leader>
  <controlfield tag="001">b2008</controlfield>
  <controlfield tag="005">20240115120000.0</controlfield>
  <controlfield tag="008">240115s2012    enk           000 1 eng d</controlfield>
  <datafield tag="020" ind1=" " ind2=" "><subfield code="a">9781999900106</subfield></datafield>
  <datafield tag="100" ind1="1" ind2=" "><subfield code="a">Shelley, Mary Wollstonecraft,</subfield><subfield code="d">1797-1851.</subfield></datafield>
  <datafield tag="245" ind1="1" ind2="0"><subfield code="a">Frankenstein :</subfield><subfield code="b">or, The modern Prometheus /</subfield><subfield code="c">Mary Shelley.</subfield></datafield>
  <datafield tag="260" ind1=" " ind2=" "><subfield code="a">London :</subfield><subfield code="b">Harbour Classics,</subfield><subfield code="c">2012.</subfield></datafield>
  <datafield tag="300" ind1=" " ind2=" "><subfield code="a">273 p. ;</subfield><subfield code="c">22 cm</subfield></datafield>
  <datafield tag="650" ind1=" " ind2="0"><subfield code="a">Scientists</subfield><subfield code="v">Fiction.</subfield></datafield>
  <datafield tag="650" ind1=" " ind2="0"><subfield code="a">Monsters</subfield><subfield code="v">Fiction.</subfield></datafield>
  <datafield tag="852" ind1=" " ind2=" "><subfield code="a">South campus</subfield><subfield code="b">Stacks</subfield></datafield>
</record>
<record>
  <leader>00000nam a2200000 a 4500</leader>
  <controlfield tag="001">b2009</controlfield>
  <controlfield tag="005">20240115120000.0</controlfield>
  <controlfield tag="008">240115s2010    enk           000 1 eng d</controlfield>
  <datafield tag="020" ind1=" " ind2=" "><subfield code="a">9781999900137</subfield></datafield>
  <datafield tag="100" ind1="1" ind2=" "><subfield code="a">Tolstoy, Leo,</subfield><subfield code="d">1828-1910.</subfield></datafield>
  <datafield tag="240" ind1="1" ind2="0"><subfield code="a">Voĭna i mir.</subfield><subfield code="l">English</subfield></datafield>
  <datafield tag="245" ind1="1" ind2="0"><subfield code="a">War and peace /</subfield><subfield code="c">Leo Tolstoy.</subfield></datafield>
  <datafield tag="260" ind1=" " ind2=" "><subfield code="a">London :</subfield><subfield code="b">Harbour Classics,</subfield><subfield code="c">2010.</subfield></datafield>
  <datafield tag="300" ind1=" " ind2=" "><subfield code="a">1350 p. ;</subfield><subfield code="c">22 cm</subfield></datafield>
  <datafield tag="650" ind1=" " ind2="0"><subfield code="a">Napoleonic Wars, 1800-1815</subfield><subfield code="v">Fiction.</subfield></datafield>
  <datafield tag="852" ind1=" " ind2=" "><subfield code="a">South campus</subfield><subfield code="b">Stacks</subfield></datafield>
</record>
<record>
  <leader>00000nam a2200000 a 4500</leader>
  <controlfield tag="001">b2010</controlfield>
  <controlfield tag="005">20240115120000.0</controlfield>
  <controlfield tag="008">240115s2005    mau           000 p eng d</controlfield>
  <datafield tag="020" ind1=" " ind2=" "><subfield code="a">1999900154 (pbk.)</subfield></datafield>
  <datafield tag="100" ind1="1" ind2=" "><subfield code="a">Keats, John,</subfield><subfield code="d">1795-1821.</subfield></datafield>
  <datafield tag="245" ind1="1" ind2="0"><subfield code="a">Poems /</subfield><subfield code="c">John Keats.</subfield></datafield>
  <datafield tag="260" ind1=" " ind2=" "><subfield code="a">Boston :</subfield><subfield code="b">Lantern Press,</subfield><subfield code="c">2005.</subfield></datafield>
  <datafield tag="300" ind1=" " ind2=" "><subfield code="a">198 p. ;</subfield><subfield code="c">22 cm</subfield></datafield>
  <datafield tag="650" ind1=" " ind2="0"><subfield code="a">English poetry</subfield><subfield code="y">19th century.</subfield></datafield>
  <datafield tag="852" ind1=" " ind2=" "><subfield code="a">South campus</subfield><subfield code="b">Stacks</subfield></datafield>
</record>
<record>
  <leader>00000nam a2200000 a 4500</leader>
  <controlfield tag="001">b2011</controlfield>
  <controlfield tag="005">20240115120000.0</controlfield>
  <controlfield tag="008">240115s2006    enk           000 1 eng d</controlfield>
  <datafield tag="020" ind1=" " ind2=" "><subfield code="a">1999900189 (pbk.)</subfield></datafield>
  <datafield tag="100" ind1="1" ind2=" "><subfield code="a">Brontë, Charlotte,</subfield><subfield code="d">1816-1855.</subfield></datafield>
  <datafield tag="245" ind1="1" ind2="0"><subfield code="a">Jane Eyre /</subfield><subfield code="c">Charlotte Brontë.</subfield></datafield>
  <datafield tag="260" ind1=" " ind2=" "><subfield code="a">London :</subfield><subfield code="b">Harbour Classics,</subfield><subfield code="c">2006.</subfield></datafield>
  <datafield tag="300" ind1=" " ind2=" "><subfield code="a">532 p. ;</subfield><subfield code="c">22 cm</subfield></datafield>
  <datafield tag="650" ind1=" " ind2="0"><subfield code="a">Governesses</subfield><subfield code="v">Fiction.</subfield></datafield>
  <datafield tag="852" ind1=" " ind2=" "><subfield code="a">South campus</subfield><subfield code="b">Stacks</subfield></datafield>
</record>
<record>
  <leader>00000nam a2200000 a 4500</leader>
  <controlfield tag="001">b2012</controlfield>
  <controlfield tag="005">20240115120000.0</controlfield>
  <controlfield tag="008">240115s1998    mau           000 0 eng d</controlfield>
  <datafield tag="020" ind1=" " ind2=" "><subfield code="a">1999900200 (pbk.)</subfield></datafield>
  <datafield tag="100" ind1="1" ind2=" "><subfield code="a">Thoreau, Henry David,</subfield><subfield code="d">1817-1862.</subfield></datafield>
  <datafield tag="245" ind1="1" ind2="0"><subfield code="a">Walden /</subfield><subfield code="c">Henry David Thoreau.</subfield></datafield>
  <datafield tag="260" ind1=" " ind2=" "><subfield code="a">Boston :</subfield><subfield code="b">Lantern Press,</subfield><subfield code="c">1998.</subfield></datafield>
  <datafield tag="300" ind1=" " ind2=" "><subfield code="a">303 p. ;</subfield><subfield code="c">22 cm</subfield></datafield>
  <datafield tag="650" ind1=" " ind2="0"><subfield code="a">Solitude.</subfield></datafield>
  <datafield tag="650" ind1=" " ind2="0"><subfield code="a">Natural history</subfield><subfield code="z">Massachusetts.</subfield></datafield>
  <datafield tag="852" ind1=" " ind2=" "><subfield code="a">South campus</subfield><subfield code="b">Stacks</subfield></datafield>
</record>
<record>
  <leader>00000nam a2200000 a 4500</leader>
  <controlfield tag="001">b2013</controlfield>
  <controlfield tag="005">20240115120000.0</controlfield>
  <controlfield tag="008">240115s2011    mau           000 0 eng d</controlfield>
  <datafield tag="020" ind1=" " ind2=" "><subfield code="a">9781999900229</subfield></datafield>
  <datafield tag="100" ind1="1" ind2=" "><subfield code="a">Faraday, Michael,</subfield><subfield code="d">1791-1867.</subfield></datafield>
  <datafield tag="245" ind1="1" ind2="4"><subfield code="a">The chemical history of a candle /</subfield><subfield code="c">Michael Faraday.</subfield></datafield>
  <datafield tag="260" ind1=" " ind2=" "><subfield code="a">Boston :</subfield><subfield code="b">Lantern Press,</subfield><subfield code="c">2011.</subfield></datafield>
  <datafield tag="300" ind1=" " ind2=" "><subfield code="a">152 p. ;</subfield><subfield code="c">22 cm</subfield></datafield>
  <datafield tag="650" ind1=" " ind2="0"><subfield code="a">Combustion.</subfield></datafield>
  <datafield tag="650" ind1=" " ind2="0"><subfield code="a">Candles.</subfield></datafield>
  <datafield tag="852" ind1=" " ind2=" "><subfield code="a">South campus</subfield><subfield code="b">Stacks</subfield></datafield>
</record>
<record>
  <leader>00000nem a2200000 a 4500</leader>
  <controlfield tag="001">b2014</controlfield>
  <controlfield tag="005">20240115120000.0</controlfield>
  <controlfield tag="008">240115s2019    oru       e     0   eng d</controlfield>
  <datafield tag="020" ind1=" " ind2=" "><subfield code="a">9781999900236</subfield></datafield>
  <datafield tag="245" ind1="0" ind2="4"><subfield code="a">The river atlas /</subfield><subfield code="c">Riverside Survey.</subfield></datafield>
  <datafield tag="255" ind1=" " ind2=" "><subfield code="a">Scale 1:250,000.</subfield></datafield>
  <datafield tag="260" ind1=" " ind2=" "><subfield code="a">Portland :</subfield><subfield code="b">Riverside Survey,</subfield><subfield code="c">2019.</subfield></datafield>
  <datafield tag="300" ind1=" " ind2=" "><subfield code="a">1 atlas (96 p.) ;</subfield><subfield code="c">22 cm</subfield></datafield>
  <datafield tag="650" ind1=" " ind2="0"><subfield code="a">Rivers</subfield><subfield code="v">Maps.</subfield></datafield>
  <datafield tag="710" ind1="2" ind2=" "><subfield code="a">Riverside Survey.</subfield></datafield>
  <datafield tag="852" ind1=" " ind2=" "><subfield code="a">South campus</subfield><subfield code="b">Stacks</subfield></datafield>
</record>
</collection>
