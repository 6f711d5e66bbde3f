package extract

import (
	"bytes"
	"errors"
	"slices"

	pdferrors "github.com/klippa-app/go-pdfium/errors"
	"github.com/klippa-app/go-pdfium/requests"

	"github.com/otflash/flash/index/extract/layout"
	"github.com/otflash/flash/store/phrase"
)

func (e *pdfEngine) read(data []byte) (Document, error) {
	e.memoryLimit = pdfMemoryFor(len(data))
	doc, err := e.readFile(data)
	if e.exhausted {
		return Document{}, ErrTooComplex
	}
	return doc, err
}

// open loads a file in a new instance, which the caller closes.
func (e *pdfEngine) open(data []byte) (*pdfFile, error) {
	instance, err := e.pool.GetInstance(startTimeout)
	if err != nil {
		return nil, err
	}
	opened, err := instance.OpenDocument(&requests.OpenDocument{
		FileReader: bytes.NewReader(data), FileReaderSize: int64(len(data)),
	})
	if err == nil {
		return &pdfFile{Pdfium: instance, document: opened.Document}, nil
	}
	_ = instance.Close() // the file's fault is the one to tell
	if errors.Is(err, pdferrors.ErrPassword) || errors.Is(err, pdferrors.ErrSecurity) {
		return nil, refuse("extract/encrypted")
	}
	return nil, broken("PDF", err)
}

// objectsPerInstance is when a file is opened anew: an instance keeps a handle for each object that was looked at.
const objectsPerInstance = 50_000

func (e *pdfEngine) readFile(data []byte) (Document, error) {
	file, err := e.open(data)
	if err != nil {
		return Document{}, err
	}
	defer func() { _ = file.Close() }() // nothing was written
	count, err := file.FPDF_GetPageCount(&requests.FPDF_GetPageCount{Document: file.document})
	if err != nil {
		return Document{}, broken("PDF", err)
	}
	var pages [][]layout.Block
	faults, characters, objects := pageFaults{}, 0, 0
	for i := 0; i < count.PageCount && !e.exhausted; i++ {
		if objects > objectsPerInstance {
			_ = file.Close()
			again, err := e.open(data)
			if err != nil {
				return Document{}, err
			}
			file, objects = again, 0
		}
		page, err := file.page(i)
		objects += page.objects
		if fault := page.fault(err); fault != "" {
			faults[fault] = append(faults[fault], i+1)
		}
		characters += len(page.Glyphs)
		if characters > MaxTextBytes {
			return Document{}, ErrTooLarge
		}
		pages = append(pages, layout.Read(page.Page))
	}
	doc := writePages(pages)
	if !hasReadableText(doc.Text) {
		return Document{}, faults.refusal()
	}
	faults.recordIn(&doc)
	return doc, nil
}

// The ways in which a page is not read, or not all of it.
const (
	pageScanned   phrase.ID = "extract/pages_not_read"
	pagePictured  phrase.ID = "extract/pages_mostly_pictures"
	pageUndecoded phrase.ID = "extract/pages_not_decoded"
	pageDamaged   phrase.ID = "extract/pages_damaged"
)

// pageFaults holds the numbers of the pages that have each fault.
type pageFaults map[phrase.ID][]int

func (f pageFaults) recordIn(doc *Document) {
	for _, fault := range []phrase.ID{pageScanned, pagePictured, pageUndecoded, pageDamaged} {
		if len(f[fault]) > 0 {
			doc.Gaps = append(doc.Gaps, phrase.Of(fault, phrase.List("common/comma", f[fault])))
			doc.UnreadPages = append(doc.UnreadPages, f[fault]...)
		}
	}
	slices.Sort(doc.UnreadPages)
}

// refusal says why a file gave no text at all.
func (f pageFaults) refusal() error {
	switch {
	case len(f[pageUndecoded]) > 0:
		return refuse("extract/not_decoded", phrase.List("common/comma", f[pageUndecoded]))
	case len(f[pageDamaged]) > 0:
		return broken("PDF", errors.New("its pages cannot be loaded"))
	}
	return refuse("extract/scanned")
}
