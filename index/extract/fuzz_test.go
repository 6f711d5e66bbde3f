package extract

import (
	"errors"
	"testing"
	"unicode/utf8"
)

// packed puts markup where a file of each format has its main text.
var packed = map[string]func(markup string) string{
	".md":   func(markup string) string { return markup },
	".html": func(markup string) string { return markup },
	".docx": func(markup string) string { return docx(markup, "word/numbering.xml", markup) },
	".odt":  func(markup string) string { return zipped("content.xml", markup) },
}

func FuzzMarkupIsReadOrRefused(f *testing.F) {
	f.Add(".md", "---\ntitle: T\n---\n# A\n\n| a | b |\n|---|--:|\n| 1 | 2 \\| 3 |\n\nB\n===\n```\n# no\n```\n")
	f.Add(".html", "<style>.c{vertical-align:super}</style><h1>A</h1><table><tr><th colspan=2>B<tr><td rowspan=2>1"+
		"<td>2<b class=c>3</b><tr><td>4</table><ol start=4 type=i><li value=9>C<sup><a href=#n>1</a></sup></ol>"+
		"<math><mfrac><mn>1</mn><msup><mi>x</mi><mn>2</mn></msup></mfrac></math><p id=n>Net")
	f.Add(".docx", `<numbering><abstractNum abstractNumId="0"><lvl ilvl="0"><start val="1"/><numFmt val="upperRoman"/>`+
		`<lvlText val="%1."/></lvl></abstractNum><num numId="1"><abstractNumId val="0"/></num></numbering>`+
		para(`<pPr><pStyle val="1"/><numPr><ilvl val="0"/><numId val="1"/></numPr></pPr>`, run("2", superscript))+
		`<tbl><tr><trPr><gridBefore val="1"/></trPr><tc><tcPr><gridSpan val="2"/><vMerge/></tcPr>`+para(run("x"))+
		"</tc></tr></tbl><p><oMath><f><num><r><t>1</t></r></num><den><r><t>2</t></r></den></f></oMath></p>")
	f.Add(".odt", `<document-content><body><text><h outline-level="2">A<s c="3"/>B</h>`+
		`<list><list-item start-value="3"><p>C<note><note-citation>1</note-citation>`+
		`<note-body><p>N</p></note-body></note></p></list-item></list>`+
		`<table><table-row number-rows-repeated="2"><table-cell number-columns-spanned="2"><p>1</p></table-cell>`+
		`<covered-table-cell/></table-row></table></text></body></document-content>`)
	f.Fuzz(func(t *testing.T, extension, markup string) {
		pack, isKnown := packed[extension]
		if !isKnown {
			return
		}
		doc, err := read("a"+extension, []byte(pack(markup)), "", nil)
		if _, isRefusal := errors.AsType[*Error](err); err != nil && !isRefusal {
			t.Fatalf("%v is no refusal", err)
		}
		// Passages are cut at these offsets.
		checkSpan := func(start, end int) {
			if start < 0 || start > end || end > len(doc.Text) || !utf8.ValidString(doc.Text[start:end]) {
				t.Fatalf("%d to %d is no part of %q", start, end, doc.Text)
			}
		}
		before := 0
		for _, heading := range doc.Headings {
			checkSpan(before, heading.Start)
			before = heading.Start
		}
		checkSpan(before, len(doc.Text))
		for _, table := range doc.Tables {
			checkSpan(table.Start, table.End)
		}
	})
}
