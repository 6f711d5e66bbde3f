package extract

import (
	"fmt"
	"strings"
	"testing"
)

// pdf has a page for each content stream, and leaves the cross-reference table to the reader's repair.
// Its fonts are F, G for Chinese in GBK, R in which a, b and c are radicals, and U, which says nothing of its codes.
func pdf(trailer string, pages ...string) string {
	const page = "%d 0 obj<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Contents %d 0 R/Resources 3 0 R>>endobj\n" +
		"%[2]d 0 obj<</Length %d>>stream\n%s\nendstream endobj\n"
	const composite = "<</Type/Font/Subtype/Type0/BaseFont/%s/Encoding/%s/DescendantFonts[<</Type/Font" +
		"/Subtype/CIDFontType2/BaseFont/%[1]s/CIDSystemInfo<</Registry(Adobe)/Ordering(%[3]s)/Supplement 0>>>>]>>"
	const helvetica = "<</Type/Font/Subtype/Type1/BaseFont/Helvetica"
	const file = "%%PDF-1.4\n1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj\n" +
		"2 0 obj<</Type/Pages/Kids[%s]/Count %d>>endobj\n%strailer<</Root 1 0 R%s>>\n%%%%EOF"
	kids, objects := "", "3 0 obj<</Font<</F"+helvetica+">>/G"+fmt.Sprintf(composite, "SimHei", "GBK-EUC-H", "GB1")+
		"/U"+fmt.Sprintf(composite, "Logo", "Identity-H", "Identity")+
		"/R"+helvetica+"/Encoding<</Differences[97/uni2EE2/uni2F2D/uni2ED4]>>>>>>>>endobj\n"
	for i, content := range pages {
		kids += fmt.Sprintf("%d 0 R ", 10+2*i)
		objects += fmt.Sprintf(page, 10+2*i, 11+2*i, len(content), content)
	}
	return fmt.Sprintf(file, kids, len(pages), objects, trailer)
}

// nestedForms draws a form ten times that draws a form ten times, and so on.
func nestedForms() string {
	const form = "%d 0 obj<</Subtype/Form/BBox[0 0 9 9]/Resources<</XObject<</X %d 0 R>>>>" +
		"/Length 60>>stream\n%s\nendstream endobj\n"
	forms := ""
	for id := 20; id < 30; id++ {
		forms += fmt.Sprintf(form, id, id+1, strings.Repeat("/X Do ", 10))
	}
	return strings.Replace(pdf("", "/X Do"), "3 0 obj<<", forms+"3 0 obj<</XObject<</X 20 0 R>>", 1)
}

const (
	pictureOnPage = "0 0 99 99 re f"
	textOnPage    = "BT/F 20 Tf 50 700 Td(Fees)Tj/F 10 Tf 0 -30 Td(Shipping is free of charge.)Tj ET"
)

// at sets text in 10 points, some points below the top of the page.
func at(x, y float64, text string) string {
	return fmt.Sprintf("BT/F 10 Tf %g %g Td(%s)Tj ET\n", x, 750-y, text)
}

// column sets lines one below another.
func column(x, y float64, lines ...string) (content string) {
	for i, line := range lines {
		content += at(x, y+12*float64(i), line)
	}
	return content
}

// rows sets lines whose cells are parted by bars.
func rows(y float64, lines ...string) (content string) {
	for i, line := range lines {
		for c, cell := range strings.Split(line, "|") {
			content += at(50+120*float64(c), y+12*float64(i), cell)
		}
	}
	return content
}

func testPDFText(t *testing.T, reader *Reader) {
	const fields = "/Annots[<</Subtype/Widget/FT/Tx/T(a)/V(310 GBP)/Rect[150 745 300 762]>>" +
		"<</Subtype/Widget/FT/Tx/T(b)/F 2/V(hidden)/Rect[150 700 300 720]>>]/Contents"
	check(t, reader, ".pdf", []sample{
		{"cells by letter spacing", pdf("", "BT/F 10 Tf 50 700 Td(27)Tj 40 0 Td 30 Tc(58)Tj ET"), "27\t5\t8"},
		{"a word set wide", pdf("", "BT/F 10 Tf 2 Tc 50 700 Td(Dock fees 120)Tj ET"), "Dock fees 120"},
		{"a word drawn out of order", pdf("", at(61.12, 0, "75")+at(50, 0, "19")), "1975"},
		{"a power", pdf("", "BT/F 10 Tf 50 700 Td(Holds 10)Tj/F 6 Tf 4 Ts(4)Tj/F 10 Tf 0 Ts( l)Tj ET"), "Holds 10^4 l"},
		{"a note's mark", pdf("", "BT/F 6 Tf 50 700 Td 4 Ts(1)Tj/F 10 Tf 0 Ts(20 kg)Tj ET"), "^1 20 kg"},
		{"a fraction", pdf("", at(50, 0, "Add 3")+at(78, -5, "1")+at(78, 7, "4")+"77 752.5 8 0.5 re f"), "Add 3 1/4"},
		{"a total", pdf("", rows(0, "Air|1", "All|4")+"169 747 8 0.5 re f"), "Air\t1\nAll\t4"},
		{"struck out", pdf("", at(50, 0, "9075")+"50 753 11.1 0.5 re f"), "~~90~~75"},
		{"drawn twice", pdf("", at(50, 0, "Bill 1100")+at(50.3, 0, "Bill ")+at(66.5, 0.2, "1100")), "Bill 1100"},
		{"a hyphen", pdf("", column(50, 0, "All ware-", "houses, 10-", "12 days")), "All warehouses, 10-\n12 days"},
		{
			"a drop cap",
			pdf("", "BT/F 30 Tf 50 738 Td(D)Tj ET "+column(73, 0, "ocks close", "at six")),
			"Docks close\nat six",
		},
		{"turned", pdf("", "0 1 -1 0 790 0 cm "+rows(200, "Lane|Fee", "Sea|12")), "Lane\tFee\nSea\t12"},
		{"Chinese without its font", pdf("", "BT/G 10 Tf 50 700 Td<cdcb>Tj 10 0 Td<bbf5>Tj ET"), "退货"},
		{"radicals", pdf("", "BT/R 10 Tf 50 700 Td[(a)-300(b)-300(c)]TJ ET"), "马山门"},
		{"a filled form", strings.Replace(pdf("", at(50, 0, "Deposit:")), "/Contents", fields, 1), "Deposit: 310 GBP"},
	})
}

func testPDFColumns(t *testing.T, reader *Reader) {
	left := []string{"The carrier collects the goods at", "the gate and signs for each of",
		"them before the van may leave."}
	right := []string{"A buyer who finds any damage", "tells the depot within a week and",
		"keeps the crate for inspection."}
	inOrder := strings.Join(left, "\n") + "\n" + strings.Join(right, "\n")
	across := ""
	for i := range left {
		across += at(50, 12*float64(i), left[i]) + at(220, 12*float64(i), right[i])
	}
	check(t, reader, ".pdf", []sample{
		{"drawn in turn", pdf("", column(50, 0, left...)+column(220, 0, right...)), inOrder},
		{"drawn from the right", pdf("", column(220, 0, right...)+column(50, 0, left...)), inOrder},
		{"drawn line by line", pdf("", across), inOrder},
		{
			"above a table",
			pdf("", column(50, 0, left...)+column(220, 0, right...)+at(50, 40, "Lane")+at(220, 40, "Fee")+
				at(50, 52, "Sea")+at(220, 52, "12")),
			inOrder + "\nLane\tFee\nSea\t12",
		},
	})
}

func testPDFTables(t *testing.T, reader *Reader) {
	const rules = "45 700 240 62 re 165 700 m 165 762 l 45 746 m 285 746 l 45 716 m 285 716 l S\n"
	start := rows(600, "Lane|Fee", "Sea|12", "Air|30") + at(300, 700, "1")
	tall := []string{"round the north cape and then down", "along the coast and through the bay", "to the harbour"}
	titled := func(size int, title, row string) string {
		return fmt.Sprintf("BT/F %d Tf 50 750 Td(%s)Tj ET\n", size, title) + rows(60, "Lane|Fee", row)
	}
	checkTables(t, reader, ".pdf", []sample{
		{
			"drawn by column",
			pdf("", column(50, 0, "Lane", "Sea", "Air")+column(170, 0, "Days", "20", "2")+
				column(290, 0, "Fee", "5", "70")),
			"Lane|Days|Fee; Sea|20|5; Air|2|70",
		},
		{"an empty cell", pdf("", rows(0, "Lane|Days|Fee", "Sea||5", "Air|2|70")), "Lane|Days|Fee; Sea||5; Air|2|70"},
		{
			"a cell of two lines",
			pdf("", rows(0, "Lane|Fee", "Sea and|5", "river", "Air|7")),
			"Lane|Fee; Sea and river|5; Air|7",
		},
		{
			"ruled",
			pdf("", rules+rows(0, "Lane|Fee")+column(50, 15, "North", "Sea")+at(170, 21, "5")+rows(45, "Air|7")),
			"Lane|Fee; North Sea|5; Air|7",
		},
		{
			"spaces within figures",
			pdf("", rows(0, "Land|People", "North|13 369 393")+at(50, 24, "South")+at(184, 24, "684 864")),
			"Land|People; North|13 369 393; South|684 864",
		},
		{"below addresses", pdf("", rows(0, "Acme|Bill to", "No.|Item|Fee", "1|Rope|5")), "No.|Item|Fee; 1|Rope|5"},
		{
			"two, with a title",
			pdf("", rows(0, "Lane|Fee", "Sea|5", "Staff", "Name|Role", "Bo|Pilot")),
			"Lane|Fee; Sea|5 and Name|Role; Bo|Pilot",
		},
		{
			"a header of two rows",
			pdf("", "45 722 125 40 re 72 722 m 72 762 l 120 722 m 120 747 l 72 747 m 170 747 l 45 735 m 170 735 l S\n"+
				at(48, 6, "Lane")+at(110, 0, "2030")+at(80, 12, "H1")+at(130, 12, "H2")+
				at(48, 25, "Sea")+at(80, 25, "4")+at(130, 25, "5")),
			"Lane|2030 H1|2030 H2; Sea|4|5",
		},
		{"no header", pdf("", rows(0, "Sea|12", "Air|30")), "irregular"},
		{
			"over two pages",
			pdf("", start, rows(0, "Rail|8", "Road|9")+at(300, 700, "2")),
			"Lane|Fee; Sea|12; Air|30; Rail|8; Road|9",
		},
		{
			"its header again",
			pdf("", start, rows(0, "Lane|Fee", "Road|9")+at(300, 700, "2")),
			"Lane|Fee; Sea|12; Air|30; Road|9",
		},
		{"one row more", pdf("", start, rows(0, "Road|9")+at(300, 700, "2")), "Lane|Fee; Sea|12; Air|30; Road|9"},
		{
			"a first row that begins above its amount",
			pdf("", rows(0, "Lane|Via|Fee")+column(170, 20, "the north cape", "and the sound")+at(50, 26, "Sea")+
				at(290, 26, "12")+rows(52, "Air|the pole|30")+rows(72, "Rail|the pass|8")),
			"Lane|Via|Fee; Sea|the north cape and the sound|12; Air|the pole|30; Rail|the pass|8",
		},
		{
			"the rest of one whose header is lost",
			pdf("", rows(600, "Sea|12", "Air|30"), rows(0, "Lane|Fee", "Road|9")),
			"irregular and irregular",
		},
		{
			"its header again, after a footnote",
			pdf("", start+at(50, 690, "Fees are net."), rows(0, "Lane|Fee", "Road|9")+at(300, 700, "2")),
			"irregular and irregular",
		},
		{
			"more, after many footnotes",
			pdf("", rows(500, "Lane|Fee", "Sea|12")+column(50, 650, "Net.", "Due.", "Per crate.", "In euros.", "Firm."),
				rows(0, "Rail|8", "Road|9")),
			"irregular and irregular",
		},
		{
			"a page for each year",
			pdf("", titled(16, "Fees 2030", "Sea|12"), titled(16, "Fees 2031", "Sea|14")),
			"Lane|Fee; Sea|12 and Lane|Fee; Sea|14",
		},
		{
			"a title or a running head",
			pdf("", titled(10, "Depot 1", "Sea|12"), titled(10, "Depot 2", "Sea|14")),
			"irregular and irregular",
		},
		{
			"a running head",
			pdf("", titled(10, "Page 1 of 2", "Sea|12"), titled(10, "Page 2 of 2", "Air|14")),
			"Lane|Fee; Sea|12; Air|14",
		},
		{
			"close below a running head",
			pdf("", rows(0, "Acme||2031")+rows(600, "Lane|Days|Fee", "Sea|2|12"),
				rows(0, "Acme||2031", "Air|3|14", "Road|4|9")),
			"Lane|Days|Fee; Sea|2|12; Air|3|14; Road|4|9",
		},
		{
			"words that a cut row leaves in the header",
			pdf("", rows(600, "Lane|Via|Fee", "Sea|the|12"), rows(0, "Lane|Via|Fee", "|cape|", "Air|pole|14")),
			"irregular and irregular",
		},
		{
			"broken off within a page",
			pdf("", rows(0, "Lane|Via|Fee", "Sea|cape|12")+rows(100, "Air|the|", "mail|pole|14", "Road|pass|9")),
			"irregular and irregular",
		},
		{
			"an amount close to a tall cell",
			pdf("", rows(0, "Lane|Via")+at(345, 0, "Fee")+rows(20, "Air|the pole")+at(345, 20, "30")+
				rows(52, "Sea freight with cover")+column(170, 40, tall...)+at(345, 52, "12")+
				rows(84, "Rail|the pass")+at(345, 84, "8")),
			"Lane|Via|Fee; Air|the pole|30; Sea freight with cover|" + strings.Join(tall, " ") + "|12; Rail|the pass|8",
		},
		{
			"a cell that is not decoded",
			pdf("", rows(0, "Lane|Fee", "Sea|12", "|14")+"BT/U 10 Tf 50 726 Td<00440045>Tj ET"),
			"irregular",
		},
		{"more in other columns", pdf("", start, rows(0, "Rail|8|1", "Road|9|2")), "irregular and irregular"},
		{
			"another with the same header",
			pdf("", start, at(50, 0, "Winter fees for all of the lanes below")+rows(30, "Lane|Fee", "Sea|9")),
			"Lane|Fee; Sea|12; Air|30 and Lane|Fee; Sea|9",
		},
	})
}

func testPDFGaps(t *testing.T, reader *Reader) {
	const scan = "q 600 0 0 800 0 0 cm BI/W 1/H 1/BPC 8/CS/G ID x EI Q "
	file := pdf("", textOnPage, at(50, 0, "Ref 7")+"BT/U 10 Tf 50 600 Td<000300440045>Tj ET", scan+at(50, 0, "Copy"),
		"")
	doc, err := reader.Read(t.Context(), "a.pdf", []byte(file), "")
	const want = `[2 3] [extract/pages_mostly_pictures(common/comma(3)) extract/pages_not_decoded(common/comma(2))]`
	if got := fmt.Sprint(doc.UnreadPages, doc.Gaps); err != nil || got != want {
		t.Fatalf("got %s, %v", got, err)
	}
	if got := doc.Text[doc.Pages[1]:doc.Pages[2]]; got != "Ref 7\n\n\ufffd\n\n" {
		t.Errorf("the second page is %q", got)
	}
}
