package extract

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/otflash/flash/store/phrase"
)

// A sample is a file, with the text that it must give.
type sample struct{ name, content, want string }

// check compares each sample's text, with one line end between blocks.
func check(t *testing.T, reader *Reader, extension string, samples []sample) {
	for _, s := range samples {
		t.Run(s.name, func(t *testing.T) {
			doc, err := reader.Read(t.Context(), "a"+extension, []byte(s.content), "")
			if got := strings.ReplaceAll(strings.TrimSpace(doc.Text), "\n\n", "\n"); err != nil || got != s.want {
				t.Errorf("got %v:\n%s\nwant:\n%s", err, got, s.want)
			}
		})
	}
}

// checkTables compares each sample's tables, of which an irregular one is only called so.
func checkTables(t *testing.T, reader *Reader, extension string, samples []sample) {
	for _, s := range samples {
		t.Run(s.name, func(t *testing.T) {
			doc, err := reader.Read(t.Context(), "a"+extension, []byte(s.content), "")
			var tables []string
			for _, table := range doc.Tables {
				rows := []string{"irregular"}
				if !table.Irregular {
					rows = nil
					for _, row := range table.Rows {
						rows = append(rows, strings.Join(row, "|"))
					}
				}
				tables = append(tables, strings.Join(rows, "; "))
			}
			if got := strings.Join(tables, " and "); err != nil || got != s.want {
				t.Errorf("got %v: %s\nwant: %s\ntext:\n%s", err, got, s.want, doc.Text)
			}
		})
	}
}

// One reader serves all, since the PDF engine takes seconds to compile.
func TestRead(t *testing.T) {
	reader := &Reader{CacheDir: t.TempDir()}
	defer reader.Close()
	for name, test := range map[string]func(*testing.T, *Reader){
		"structure": testStructure, "refusals": testRefusals, "bounds": testBounds,
		"DOCX": testDOCX, "PPTX": testPPTX, "ODT": testODT, "HTML": testHTML,
		"PDF text": testPDFText, "PDF columns": testPDFColumns, "PDF tables": testPDFTables, "PDF gaps": testPDFGaps,
	} {
		t.Run(name, func(t *testing.T) { test(t, reader) })
	}
}

func testStructure(t *testing.T, reader *Reader) {
	const markdownWithFrontMatter = "\ufeff---\r\ntitle: x\r\n---\r\n# *Fees*\r\n```\r\n# no\r\n```\r\n"
	const wordHeading = `<p><pPr><pStyle val="1"/></pPr><r><t>Fees</t></r></p>`
	const wordRevision = `<p><del><r><t>old</t></r></del><r><t>new</t></r></p>`
	const inGBK = "<meta charset=gbk><h2>\xcd\xcb\xbb\xf5</h2>"
	for _, c := range []struct{ name, content, want string }{
		{"front matter and code.md", markdownWithFrontMatter, "[{1 Fees 20}]"},
		{"table.md", "|a|b|\n|-|-|\n|**1**|2|\n", "[[a b] [1 2]] false"},
		{"surplus cell.md", "|a|b|\n|-|-|\n|1|2|3|\n", "[[a b] [1 2]] true"},
		{"lone carriage returns.md", "# Fees\r\rFree.", "[{1 Fees 0}]"},
		{"UTF-16.txt", "\xff\xfeH\x00i\x00", `"Hi"`},
		{"title line.txt", "Fees\n\nShipping is free.", "[{1 Fees 0}]"},
		{"GBK.html", inGBK, "[{2 退货 0}]"},
		{"unseen text.html", "<p>a<script>b</script><p hidden>c<p>d", `"a\n\nd\n\n"`},
		{"superscript.html", "<table><tr><td>10<sup>2</sup></table>", "[[10^2]]"},
		{"tracked deletion.docx", docx(wordHeading + wordRevision), `"Fees\n\nnew\n\n" [{2 Fees 0}]`},
		{
			"one scanned page.pdf", pdf("", textOnPage, pictureOnPage),
			`"Fees\nShipping is free of charge.\n\n" [{1 Fees 0}] [0 34] [] [extract/pages_not_read(common/comma(2))]`,
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			doc, err := reader.Read(t.Context(), c.name, []byte(c.content), "")
			got := fmt.Sprintf("%q %v %v %v %v", doc.Text, doc.Headings, doc.Pages, doc.Tables, doc.Gaps)
			if err != nil || !strings.Contains(got, c.want) {
				t.Errorf("got %s, %v; want %s", got, err, c.want)
			}
		})
	}
}

func testRefusals(t *testing.T, reader *Reader) {
	lock := fmt.Sprintf("/Encrypt<</Filter/Standard/V 1/R 2/P -4/O(%s)/U(%[1]s)>>/ID[(a)(a)]", strings.Repeat("x", 32))
	for _, c := range []struct {
		name, content, charset string
		want                   phrase.ID
	}{
		{"latin.txt", "caf\xe9", "", "extract/not_utf8"},
		{"unknown encoding.txt", "a", "klingon", "extract/unknown_encoding"},
		{"blank.md", " \n", "", "extract/no_text"},
		{"long.txt", strings.Repeat("a", MaxTextBytes+1), "", "extract/too_large"},
		{"locked.docx", compoundFile, "", "extract/locked_or_old_office"},
		{"no archive.docx", "text", "", "extract/broken"},
		{"no main part.docx", zipped("word/styles.xml", "<styles/>"), "", "extract/broken"},
		{"cut short.docx", zipped("word/document.xml", "<document><body><p>"), "", "extract/broken"},
		{"locked.odt", zipped("META-INF/manifest.xml", "<m><f><encryption-data/></f></m>"), "", "extract/encrypted"},
		{"nothing decoded.pdf", pdf("", "BT/U 9 Tf 9 9 Td<00030004>Tj ET"), "", "extract/not_decoded"},
		{"scanned.pdf", pdf("", pictureOnPage), "", "extract/scanned"},
		{"locked.pdf", pdf(lock, textOnPage), "", "extract/encrypted"},
		{"cut short.pdf", "%PDF-", "", "extract/broken"},
	} {
		t.Run(c.name, func(t *testing.T) {
			_, err := reader.Read(t.Context(), c.name, []byte(c.content), c.charset)
			if refusal, ok := errors.AsType[*Error](err); !ok || refusal.Reason.ID != c.want {
				t.Errorf("got %v, want %s", err, c.want)
			}
		})
	}
}

func testBounds(t *testing.T, reader *Reader) {
	wide := strings.Repeat("|a", 6000) + "|\n" + strings.Repeat("|-", 6000) + "|\n" + strings.Repeat("x\n", 9000)
	for name, c := range map[string]struct {
		content string
		want    phrase.ID
	}{
		"wide.md":    {wide, "extract/too_complex"},
		"empty.docx": {docx(strings.Repeat("<p/>", maxTags)), "extract/too_much_markup"},
		"deep.docx":  {docx(strings.Repeat("<sdt>", maxDepth)), "extract/too_complex"},
		"nested.pdf": {nestedForms(), "extract/too_complex"},
	} {
		_, err := reader.Read(t.Context(), name, []byte(c.content), "")
		if refusal, ok := errors.AsType[*Error](err); !ok || refusal.Reason.ID != c.want {
			t.Errorf("%s: got %v, want %s", name, err, c.want)
		}
		check(t, reader, ".md", []sample{{"after " + name, "Fees", "Fees"}})
	}

	ctx, cancel := context.WithTimeout(t.Context(), time.Millisecond)
	defer cancel()
	worker := reader.worker.ID()
	if _, err := reader.Read(ctx, "wide.md", []byte(wide), ""); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("a reading that was stopped gave %v", err)
	}
	if err := syscall.Kill(worker, 0); !errors.Is(err, syscall.ESRCH) {
		t.Errorf("the worker is still there: %v", err)
	}
	check(t, reader, ".md", []sample{{"after a stop", "Fees", "Fees"}})
}
