package extract

import (
	"archive/zip"
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"
)

// zipped takes the names of parts, each followed by its content.
func zipped(parts ...string) string {
	var file bytes.Buffer
	archive := zip.NewWriter(&file)
	for pair := range slices.Chunk(parts, 2) {
		part, _ := archive.Create(pair[0])
		_, _ = part.Write([]byte(pair[1]))
	}
	_ = archive.Close()
	return file.String()
}

// rels takes kinds, each followed by its target. A kind is also its relationship's id.
func rels(links ...string) (xml string) {
	for pair := range slices.Chunk(links, 2) {
		xml += fmt.Sprintf(`<Relationship Id=%q Type="x/%s" Target=%q/>`, pair[0], pair[0], pair[1])
	}
	return "<Relationships>" + xml + "</Relationships>"
}

func docx(body string, parts ...string) string {
	const styles = `<styles><style styleId="1"><name val="heading 1"/></style>
		<style styleId="up"><rPr><vertAlign val="superscript"/></rPr></style>
		<style styleId="clause"><pPr><numPr><numId val="1"/></numPr></pPr></style></styles>`
	return zipped(append(parts,
		"word/document.xml", "<document><body>"+body+"</body></document>", "word/styles.xml", styles)...)
}

func run(text string, settings ...string) string {
	return "<r><rPr>" + strings.Join(settings, "") + "</rPr><t>" + text + "</t></r>"
}

func para(runs ...string) string { return "<p>" + strings.Join(runs, "") + "</p>" }

const superscript, subscript = `<vertAlign val="superscript"/>`, `<vertAlign val="subscript"/>`

func testDOCX(t *testing.T, reader *Reader) {
	const numbering = `<numbering><abstractNum abstractNumId="0">
		<lvl ilvl="0"><start val="1"/><numFmt val="upperRoman"/><lvlText val="Part %1"/></lvl>
		<lvl ilvl="1"><start val="1"/><numFmt val="lowerLetter"/><lvlText val="%1(%2)"/></lvl>
		<lvl ilvl="2"><start val="1"/><isLgl/><numFmt val="decimal"/><lvlText val="%1.%2.%3"/></lvl></abstractNum>
		<abstractNum abstractNumId="1">
		<lvl ilvl="0"><start val="10"/><numFmt val="chineseCounting"/><lvlText val="第%1条"/></lvl></abstractNum>
		<num numId="1"><abstractNumId val="0"/></num><num numId="3"><abstractNumId val="1"/></num>
		<num numId="2"><abstractNumId val="0"/>
		<lvlOverride ilvl="0"><startOverride val="9"/></lvlOverride></num></numbering>`
	item := func(list, level int, text string) string {
		return para(fmt.Sprintf(`<pPr><numPr><ilvl val="%d"/><numId val="%d"/></numPr></pPr>`, level, list), run(text))
	}
	numbered := func(items ...string) string { return docx(strings.Join(items, ""), "word/numbering.xml", numbering) }
	const half = "<f><num><r><t>1</t></r></num><den><r><t>2</t></r></den></f>"
	const notes = `<footnotes><footnote id="7"><p><r><footnoteRef/></r>
		<r><t>9 kg or more.</t></r></p></footnote></footnotes>`
	const deletedItem = `<p><pPr><pStyle val="clause"/><rPr><del/></rPr></pPr><del>` + "<r><t>old</t></r></del></p>"
	check(t, reader, ".docx", []sample{
		{"powers", docx(para(run("2"), run("1", superscript), run("0", `<rStyle val="up"/>`), run("4 m"))), "2^10 4 m"},
		{"a power by position", docx(para(run("Area 5"), run("2", `<position val="6"/>`))), "Area 5^2"},
		{
			"a line that is all moved",
			docx(para(run("Bay ", `<position val="6"/>`), run("2", `<position val="6"/>`))),
			"Bay 2",
		},
		{"subscripts", docx(para(run("CO"), run("2", subscript), run(" 101"), run("2", subscript))), "CO₂ 101_2"},
		{"an ordinal", docx(para(run("3"), run("rd", superscript))), "3rd"},
		{"struck and hidden", docx(para(run("70", "<strike/>"), run("9", "<vanish/>"), run("55"))), "~~70~~55"},
		{"letters in Symbol", docx(para(run("5 "), run("m", `<rFonts ascii="Symbol"/>`), run("g"))), "5 μg"},
		{"a minus from Symbol", docx(para(`<r><sym font="Symbol" char="F02D"/></r>`, run("4"))), "−4"},
		{"a mixed number", docx(para(run("3"), "<oMath>"+half+"</oMath>", run(" days"))), "3 1/2 days"},
		{
			"a formula",
			docx(para("<oMath><sSup><e>" + half + "</e><sup>" + run("n+1") + "</sup></sSup>" + run("=") +
				"<rad><deg/><e>" + run("x") + "</e></rad></oMath>")),
			"(1/2)^(n+1)=√x",
		},
		{
			"levels of clauses",
			numbered(item(1, 0, "A"), item(1, 1, "B"), item(1, 1, "C"), item(1, 2, "D"), item(1, 0, "E"),
				item(1, 1, "F")),
			"Part I A\nI(a) B\nI(b) C\n1.2.1 D\nPart II E\nII(a) F",
		},
		{"a new start", numbered(item(1, 0, "A"), item(2, 0, "B"), item(2, 0, "C")), "Part I A\nPart IX B\nPart X C"},
		{"Chinese numbers", numbered(item(3, 0, "甲"), item(3, 0, "乙")), "第十条 甲\n第十一条 乙"},
		{"a deleted clause", numbered(deletedItem, para(`<pPr><pStyle val="clause"/></pPr>`, run("A"))), "Part I A"},
		{
			"a footnote",
			docx(para(run("Fee 35"), `<r><footnoteReference id="7"/></r>`)+para(run("Next")), "word/footnotes.xml",
				notes),
			"Fee 35[^1]\n[^1]: 9 kg or more.\nNext",
		},
		{"a drop cap", docx(para(`<pPr><framePr dropCap="margin"/></pPr>`, run("D")) + para(run("ocks"))), "Docks"},
		{"a deleted mark", docx(para("<pPr><rPr><del/></rPr></pPr>", run("Bay 1")) + para(run("7"))), "Bay 17"},
		{
			"a text box",
			docx(para(run("4"), "<r><Choice><txbxContent>"+para(run("5"))+"</txbxContent></Choice>"+
				"<Fallback><txbxContent>"+para(run("5"))+"</txbxContent></Fallback></r>", run(" vans"))),
			"4 vans\n5",
		},
		{
			"a diagram",
			docx(para(`<r><graphicData><relIds dm="diagramData"/></graphicData></r>`),
				"word/_rels/document.xml.rels", rels("diagramData", "d/1.xml"),
				"word/d/1.xml", "<m><pt>"+para(run("Pilot"))+"</pt><pt>"+para(run("Tug"))+"</pt></m>"),
			"Pilot\nTug",
		},
		{
			"another main part, with a footer",
			zipped("_rels/.rels", rels("officeDocument", "/word/main2.xml"),
				"word/main2.xml", "<document><body>"+para(run("Ropes"))+"</body></document>",
				"word/_rels/main2.xml.rels", rels("footer", "f.xml"), "word/f.xml", "<ftr>"+para(run("Draft 3"))+
					"</ftr>"),
			"Ropes\nHeaders and footers\nDraft 3",
		},
	})

	cell := func(text string, settings ...string) string {
		return "<tc><tcPr>" + strings.Join(settings, "") + "</tcPr>" + para(run(text)) + "</tc>"
	}
	table := func(rows ...string) string {
		return docx("<tbl><tr>" + cell("A") + cell("B") + cell("C") + "</tr><tr>" + strings.Join(rows, "</tr><tr>") +
			"</tr></tbl>")
	}
	const across, down, covered = `<gridSpan val="2"/>`, `<vMerge val="restart"/>`, "<vMerge/>"
	sharedFigure := table(cell("x")+cell("1")+cell("50", down), cell("y")+cell("2")+cell("", covered))
	checkTables(t, reader, ".docx", []sample{
		{"merged across", table(cell("x", across) + cell("7")), "A|B|C; x||7"},
		{
			"merged down",
			table(cell("x", down)+cell("1")+cell("2"), cell("", covered)+cell("3")+cell("4")),
			"A|B|C; x|1|2; x|3|4",
		},
		{"a row that starts late", table(`<trPr><gridBefore val="2"/></trPr>` + cell("7")), "A|B|C; ||7"},
		{"a figure for two rows", sharedFigure, "irregular"},
		{"a figure for two columns", table(cell("x") + cell("7", across)), "irregular"},
		{
			"a raised mark",
			table(cell("x") + cell("1") + "<tc>" + para(run("45"), run("2", superscript)) + "</tc>"),
			"A|B|C; x|1|45^2",
		},
	})
	check(t, reader, ".docx", []sample{{"a ditto", sharedFigure, "| A | B | C |\n| x | 1 | 50 |\n| y | 2 | 〃 |"}})
}

func testPPTX(t *testing.T, reader *Reader) {
	shape := func(kind string, paragraphs ...string) string {
		return `<sp><nvSpPr><nvPr><ph type="` + kind + `"/></nvPr></nvSpPr>` + strings.Join(paragraphs, "") + "</sp>"
	}
	const step = `<pPr><buAutoNum type="alphaLcParenR"/></pPr>`
	const chart = `<chartSpace><ser><tx><v>Share</v></tx><cat><pt idx="0"><v>East</v></pt></cat>
		<val><formatCode>0%</formatCode><pt idx="0"><v>0.28999999999999998</v></pt></val></ser></chartSpace>`
	deck := zipped(
		"ppt/presentation.xml", `<p><sldIdLst><sldId id="1" r:id="b"/><sldId id="2" r:id="a"/></sldIdLst></p>`,
		"ppt/_rels/presentation.xml.rels", rels("a", "s/1.xml", "b", "s/2.xml"),
		"ppt/s/2.xml", "<sld>"+shape("body", para(step, run("10"), `<r><rPr baseline="30000"/><t>6</t></r>`),
			para(step, run("Go")))+shape("title", para(run("Plan")))+shape("sldNum", para(run("1")))+"</sld>",
		"ppt/s/_rels/2.xml.rels", rels("notesSlide", "../n.xml"),
		"ppt/n.xml", "<notes>"+shape("body", para(run("Say 5 "),
			`<r><rPr><latin typeface="Symbol"/></rPr><t>m</t></r>`, run("g slowly")))+"</notes>",
		"ppt/s/1.xml", `<sld><graphicData><chart r:id="chart"/></graphicData></sld>`,
		"ppt/s/_rels/1.xml.rels", rels("chart", "../c.xml"), "ppt/c.xml", chart,
	)
	check(t, reader, ".pptx", []sample{{"a deck", deck,
		"Plan\na) 10^6\nb) Go\nSay 5 μg slowly\n|  | Share |\n| East | 29% |"}})
	doc, _ := reader.Read(t.Context(), "a.pptx", []byte(deck), "")
	if got := fmt.Sprint(doc.Pages, doc.Headings); got != "[0 39] [{1 Plan 0} {1  39}]" {
		t.Errorf("the pages and headings are %s", got)
	}
}

func testODT(t *testing.T, reader *Reader) {
	odt := func(body string) string {
		const styles = `<style name="up"><text-properties text-position="super 58%"/></style><list-style name="L">
			<n level="1" num-format="1" num-prefix="Art. "/>
			<n level="2" num-format="a" display-levels="2"/></list-style>
			<style name="sign"><text-properties font-name="Symbol1"/></style>`
		return zipped("content.xml", "<d><automatic-styles>"+styles+"</automatic-styles><body>"+body+"</body></d>",
			"styles.xml", `<d><styles><outline-style>
				<n level="1" num-format="I" num-suffix="."/></outline-style></styles></d>`,
			"F/content.xml", "<math><mfrac><mn>3</mn><mn>4</mn></mfrac><annotation>3 over 4</annotation></math>")
	}
	check(t, reader, ".odt", []sample{
		{"a power", odt(`<p>10<span style-name="up">4</span><s/>l<annotation><p>Sure?</p></annotation></p>`), "10^4 l"},
		{"a minus from Symbol", odt("<p><span style-name='sign'>\uf02d</span>4</p>"), "−4"},
		{"a formula", odt(`<p>1<frame><object href="./F"/></frame> cups</p>`), "1 3/4 cups"},
		{"headings", odt(`<h outline-level="1">A</h><h outline-level="1">B</h>`), "I. A\nII. B"},
		{
			"lists",
			odt(`<list style-name="L"><list-item><p>A</p>` +
				`<list><list-item><p>B</p></list-item></list></list-item></list>` +
				`<list style-name="L" continue-numbering="true"><list-item><p>C</p><p>D</p></list-item></list>`),
			"Art. 1 A\n1.a B\nArt. 2 C\nD",
		},
		{
			"a note",
			odt(`<p>8<note><note-citation>1</note-citation><note-body><p>Net</p></note-body></note></p>`),
			"8[^1]\n[^1]: Net",
		},
		{"a deletion", odt(`<tracked-changes><deletion><p>Old</p></deletion></tracked-changes><p>New</p>`), "New"},
		{
			"merged cells",
			odt(`<table><table-row><table-cell number-columns-repeated="3"><p>H</p></table-cell>` +
				`</table-row><table-row>` +
				`<table-cell number-columns-spanned="2"><p>x</p></table-cell><covered-table-cell/>` +
				`<table-cell><p>7</p></table-cell></table-row></table>`),
			"| H | H | H |\n| x |  | 7 |",
		},
	})
}
