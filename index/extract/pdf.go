package extract

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/klippa-app/go-pdfium"
	pdferrors "github.com/klippa-app/go-pdfium/errors"
	"github.com/klippa-app/go-pdfium/requests"
	"github.com/klippa-app/go-pdfium/responses"
	"github.com/klippa-app/go-pdfium/webassembly"
	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"

	"github.com/otflash/flash/store/phrase"
)

// headingScale is how much larger than the body text a heading is set.
const headingScale = 1.15

// pdfText drops the marks that PDFium leaves where a word was hyphenated.
var pdfText = strings.NewReplacer("\r\n", "\n", "\x00", "", "\x02", "", "\ufffe", "")

type pdfEngine struct {
	pool  pdfium.Pool
	cache wazero.CompilationCache
}

func startPDFEngine(cacheDir string) (*pdfEngine, error) {
	cache, err := wazero.NewCompilationCacheWithDir(cacheDir)
	if err != nil {
		return nil, err
	}
	features := api.CoreFeaturesV2 | experimental.CoreFeaturesExceptionHandling
	pool, err := webassembly.Init(webassembly.Config{
		MaxIdle:       1,
		MaxTotal:      1,
		FSConfig:      wazero.NewFSConfig(), // empty, which keeps the engine from every file of the machine
		Stdout:        io.Discard,
		Stderr:        io.Discard,
		RuntimeConfig: wazero.NewRuntimeConfig().WithCoreFeatures(features).WithCompilationCache(cache),
	})
	return &pdfEngine{pool: pool, cache: cache}, err
}

// Close releases the PDF engine, if it was started.
func (r *Reader) Close() error {
	if r.pdf == nil {
		return nil
	}
	return errors.Join(r.pdf.pool.Close(), r.pdf.cache.Close(context.Background()))
}

func (r *Reader) readPDF(ctx context.Context, data []byte) (Document, error) {
	if r.pdf == nil {
		engine, err := startPDFEngine(r.CacheDir)
		if err != nil {
			return Document{}, fmt.Errorf("start the PDF engine: %w", err)
		}
		r.pdf = engine
	}
	instance, err := r.pdf.pool.GetInstanceWithContext(ctx)
	if err != nil {
		return Document{}, err
	}
	defer instance.Close()
	file, err := instance.OpenDocument(&requests.OpenDocument{File: &data})
	if errors.Is(err, pdferrors.ErrPassword) || errors.Is(err, pdferrors.ErrSecurity) {
		return Document{}, refuse("extract/encrypted")
	}
	if err != nil {
		return Document{}, broken("PDF", err)
	}
	count, err := instance.FPDF_GetPageCount(&requests.FPDF_GetPageCount{Document: file.Document})
	if err != nil {
		return Document{}, broken("PDF", err)
	}
	pages := pdfPages{instance: instance, bytesBySize: map[float64]int{}}
	for i := range count.PageCount {
		page := requests.Page{ByIndex: &requests.PageByIndex{Document: file.Document, Index: i}}
		if err := pages.read(page); err != nil {
			return Document{}, broken("PDF", err)
		}
		if pages.text.Len() > MaxTextBytes {
			return Document{}, ErrTooLarge
		}
		if err := ctx.Err(); err != nil {
			return Document{}, err
		}
	}
	doc := pages.document()
	if isBlank(doc.Text) {
		return Document{}, refuse("extract/scanned")
	}
	if len(pages.scanned) > 0 {
		doc.Gaps = []phrase.Phrase{phrase.Of("extract/pages_not_read", phrase.List("common/comma", pages.scanned))}
	}
	doc.Headings = pages.headings()
	return doc, nil
}

type pdfPages struct {
	builder
	instance    pdfium.Pdfium
	lines       []pdfLine
	bytesBySize map[float64]int
	scanned     []int
}

// A pdfLine is a line of text with the size of the type that starts it.
type pdfLine struct {
	text  string
	start int
	size  float64
}

func (p *pdfPages) read(page requests.Page) error {
	p.doc.Pages = append(p.doc.Pages, p.text.Len())
	plain, err := p.instance.GetPageText(&requests.GetPageText{Page: page})
	if err != nil {
		return err
	}
	text := strings.Trim(pdfText.Replace(strings.ToValidUTF8(plain.Text, "\ufffd")), "\n")
	if isBlank(text) {
		objects, err := p.instance.FPDFPage_CountObjects(&requests.FPDFPage_CountObjects{Page: page})
		if err == nil && objects.Count > 0 {
			p.scanned = append(p.scanned, len(p.doc.Pages))
		}
		return err
	}
	styled, err := p.instance.GetPageTextStructured(&requests.GetPageTextStructured{
		Page:                   page,
		Mode:                   requests.GetPageTextStructuredModeRects,
		CollectFontInformation: true,
	})
	if err != nil {
		return err
	}
	runs := styled.Rects
	start := p.text.Len()
	for line := range strings.Lines(text) {
		words := oneLine(line)
		i := slices.IndexFunc(runs, func(run *responses.GetPageTextStructuredRect) bool {
			return run.FontInformation != nil && !isBlank(run.Text) && strings.HasPrefix(words, oneLine(run.Text))
		})
		if i >= 0 {
			size := math.Round(runs[i].FontInformation.RenderedSize)
			p.lines = append(p.lines, pdfLine{text: words, start: start, size: size})
			runs = runs[i+1:]
			p.bytesBySize[size] += len(words)
		}
		start += len(line)
	}
	p.paragraph(text)
	return nil
}

// headings are the short lines set larger than the body text; the larger, the higher their level.
func (p *pdfPages) headings() (headings []Heading) {
	sizes := slices.Sorted(maps.Keys(p.bytesBySize))
	if len(sizes) == 0 {
		return nil
	}
	body := slices.MaxFunc(sizes, func(a, b float64) int { return p.bytesBySize[a] - p.bytesBySize[b] })
	slices.Reverse(sizes)
	inHeading := false
	for i, line := range p.lines {
		wraps := inHeading && p.lines[i-1].size == line.size
		inHeading = line.size > body*headingScale && utf8.RuneCountInString(line.text) <= maxTitleRunes
		if !inHeading {
			continue
		}
		if last := len(headings) - 1; wraps && len(headings[last].Text) < maxTitleRunes {
			headings[last].Text += " " + line.text
		} else {
			headings = append(headings, Heading{
				Level: slices.Index(sizes, line.size) + 1,
				Text:  line.text,
				Start: line.start,
			})
		}
	}
	return headings
}
