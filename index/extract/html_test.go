package extract

import "testing"

func testHTML(t *testing.T, reader *Reader) {
	check(t, reader, ".html", []sample{
		{"scripts", "<p>10<sup>-<b>6</b></sup> g of N<sub>2</sub>", "10^-6 g of N₂"},
		{"a power by class", "<style>.c1{color:red;vertical-align:super}</style>5<span class='c0 c1'>2</span>", "5^2"},
		{
			"cents by a nested rule",
			"<style>/* a, b */ .p i, h1{vertical-align:super} i{vertical-align:baseline}</style><b class=p>$7<i>50</i>",
			"$7^50",
		},
		{"boxes", "<style>p{display:flex}</style><p><b>4</b><b>-5</b><b>19</b><b>.99</b>", "4 -5 19.99"},
		{"boxes in a cell", "<table><tr><td>1<b style='display:inline-block'>2</b>3<img>4</table>", "| 1 2 3 4 |"},
		{"a drop cap", "<p><b style='float:left'>D</b>ocks, 1<b>2</b>0", "Docks, 120"},
		{
			"a filled form",
			"Fee <input value=310><input type=hidden value=9> for <select><option>1<option selected>2</select> days",
			"Fee 310 for 2 days",
		},
		{"letters in Symbol", "5 <span style='font-family:Symbol'>m</span>g", "5 μg"},
		{"changed prices", "<del>90</del>75, <s>60</s>45<span style='display: none'>0</span>", "75, ~~60~~45"},
		{
			"MathML",
			"<math><mn>2</mn><mfrac><mn>1</mn><mrow><mi>n</mi><mo>+</mo><mn>1</mn></mrow></mfrac></math>",
			"2 1/(n+1)",
		},
		{"lists", "<ol start=4><li><p>A<li>B<ol type=i><li value=9>C</ol></ol>", "4. A\n5. B\nix. C"},
		{"a drawing", "<svg><title>Icon</title><text>12</text><text>30</text></svg>", "12\n30"},
		{
			"a footnote in a list",
			"<p>Fee 35<sup><a href=#n id=m>1</a></sup><p>Next<ol><li id=n>Net <a href=#m>↩</a></ol>",
			"Fee 35[^1]\n[^1]: Net\nNext",
		},
		{
			"a footnote that starts with its mark",
			"<p>35<a name=m href=#n><sup>1</sup></a><div><p><a name=n href=#m>1</a>20 kg</div>",
			"35[^1]\n[^1]: 20 kg",
		},
		{
			"footnotes in one block",
			"<p>A<a href=#1>[1]</a> B<a href=#2>[2]</a><div><a name=1>1</a>5 kg<br><a name=2>2</a>6 kg</div>",
			"A[^1] B[^2]\n[^1]5 kg\n[^2]6 kg",
		},
		{"a raised link to nowhere", "<p>35<sup><a href=#n>1</a></sup>", "35^1"},
		{"blocks in a cell", "<table><tr><td><div>1</div>2<br>3</table>", "| 1 2 3 |"},
	})
	checkTables(t, reader, ".html", []sample{
		{
			"spans",
			"<table><tr><th>A<th>B<th>C<tr><td rowspan=2>x<td>1<td>2<tr><td>3<td>4</table>",
			"A|B|C; x|1|2; x|3|4",
		},
		{
			"a title and two rows of header",
			"<table><tr><th colspan=3>Fees<tr><th rowspan=2>Lane<th colspan=2>2030" +
				"<tr><th>H1<th>H2<tr><td>x<td>1<td>2</table>",
			"Lane|2030 H1|2030 H2; x|1|2",
		},
		{"one name for two columns", "<table><tr><th>A<th colspan=2>B<tr><td>x<td>1<td>2</table>", "irregular"},
		{"a short row", "<table><tr><th>A<th>B<tr><td>1</table>", "irregular"},
	})
}
