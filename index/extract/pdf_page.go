package extract

import (
	"math"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/klippa-app/go-pdfium"
	"github.com/klippa-app/go-pdfium/references"
	"github.com/klippa-app/go-pdfium/requests"
	"github.com/klippa-app/go-pdfium/structs"

	"github.com/otflash/flash/index/extract/layout"
	"github.com/otflash/flash/store/phrase"
)

// undecoded stands for characters whose font does not say what they are.
const undecoded = string(utf8.RuneError)

type pdfFile struct {
	pdfium.Pdfium
	document references.FPDF_DOCUMENT
	// form is opened for the first field.
	form references.FPDF_FORMHANDLE
}

// A pdfPage is a page that is being read.
type pdfPage struct {
	*pdfFile
	layout.Page
	ref  requests.Page
	text references.FPDF_TEXTPAGE

	// area is the page's, and pictured that of its pictures, in square points.
	area, pictured float64
	objects        int
	hasUndecoded   bool
}

// A pdfFailure carries an error of the engine from must to pdfFile.page, past the hundred calls that read a page.
type pdfFailure struct{ error }

func must[T any](result *T, err error) *T {
	if err != nil {
		panic(pdfFailure{err})
	}
	return result
}

// page returns what a page draws, or as much as was read of it before an error.
func (f *pdfFile) page(index int) (p *pdfPage, err error) {
	defer func() {
		switch failure := recover().(type) {
		case nil:
		case pdfFailure:
			err = failure.error
		default:
			panic(failure)
		}
	}()
	p = &pdfPage{pdfFile: f, ref: requests.Page{ByIndex: &requests.PageByIndex{Document: f.document, Index: index}}}
	size := must(f.FPDF_GetPageSizeByIndex(&requests.FPDF_GetPageSizeByIndex{Document: f.document, Index: index}))
	p.area = size.Width * size.Height
	p.readObjects()
	p.readGlyphs()
	p.readFields()
	return p, nil
}

// fault says what keeps the page from being read whole, if anything does.
func (p *pdfPage) fault(err error) phrase.ID {
	// A scan often has a little text stamped on it, such as a page number.
	const stampLength, mostOfPage = 60, 0.6
	switch {
	case err != nil:
		return pageDamaged
	case p.hasUndecoded:
		return pageUndecoded
	case len(p.Glyphs) == 0 && p.objects > 0:
		return pageScanned
	case len(p.Glyphs) < stampLength && p.pictured > mostOfPage*p.area:
		return pagePictured
	}
	return ""
}

func (p *pdfPage) readGlyphs() {
	p.text = must(p.FPDFText_LoadPage(&requests.FPDFText_LoadPage{Page: p.ref})).TextPage
	count := must(p.FPDFText_CountChars(&requests.FPDFText_CountChars{TextPage: p.text})).Count
	code := func(i int) rune {
		return rune(must(p.FPDFText_GetUnicode(&requests.FPDFText_GetUnicode{TextPage: p.text, Index: i})).Unicode)
	}
	after := layout.NoSpace
	for i := 0; i < count; i++ {
		r := code(i)
		if utf16.IsSurrogate(r) && i+1 < count {
			i++
			r = utf16.DecodeRune(r, code(i))
		}
		text := p.textAt(i, r)
		switch {
		case text == "":
		case text != " ":
			p.add(p.glyphAt(i, text, after))
			after = layout.NoSpace
		case must(p.FPDFText_IsGenerated(&requests.FPDFText_IsGenerated{TextPage: p.text, Index: i})).IsGenerated:
			after = max(after, layout.GuessedSpace)
		default:
			after = layout.WrittenSpace
		}
	}
	must(p.FPDFText_ClosePage(&requests.FPDFText_ClosePage{TextPage: p.text}))
}

// add takes the letters of a ligature, which start in one place, as one glyph, and so a stretch that is undecoded.
func (p *pdfPage) add(g layout.Glyph) {
	if len(p.Glyphs) > 0 {
		last := &p.Glyphs[len(p.Glyphs)-1]
		isLigature := last.X == g.X && last.Y == g.Y
		if isLigature || g.Text == undecoded && last.Text == undecoded && last.Y == g.Y {
			last.Box.Left, last.Box.Right = min(last.Box.Left, g.Box.Left), max(last.Box.Right, g.Box.Right)
			if g.After != layout.NoSpace && g.Text != undecoded {
				last.Text += " "
			}
			last.Text += strings.TrimPrefix(g.Text, undecoded)
			return
		}
	}
	p.Glyphs = append(p.Glyphs, g)
}

// textAt says what the character with an index stands for.
func (p *pdfPage) textAt(i int, r rune) string {
	font := func() string {
		info, err := p.FPDFText_GetFontInfo(&requests.FPDFText_GetFontInfo{TextPage: p.text, Index: i})
		if err != nil {
			return "" // a font need not have a name
		}
		return info.FontName
	}
	request := &requests.FPDFText_HasUnicodeMapError{TextPage: p.text, Index: i}
	isUnmapped := must(p.FPDFText_HasUnicodeMapError(request)).HasUnicodeMapError
	switch {
	case isUnmapped && r >= ' ' && r <= '~' && font() == "":
		// Old TeX files have bitmap fonts without names, whose codes are mostly right. Nothing vouches for them.
		p.hasUndecoded = true
	case isUnmapped:
		p.hasUndecoded = true
		return undecoded
	case r == '\x02' || r == '\ufffe' || r == '\u00ad': // a hyphen that ends a line
		return "-"
	case unicode.IsSpace(r):
		return " "
	case r == 0 || unicode.Is(unicode.Cf, r):
		return ""
	case isSymbolCode(r):
		return fromSymbolFont(font(), r)
	case unicode.IsControl(r) || r == utf8.RuneError:
		p.hasUndecoded = true
		return undecoded
	}
	return usualForm(r)
}

func (p *pdfPage) glyphAt(i int, text string, after layout.Space) layout.Glyph {
	origin := must(p.FPDFText_GetCharOrigin(&requests.FPDFText_GetCharOrigin{TextPage: p.text, Index: i}))
	box := boxOf(must(p.FPDFText_GetLooseCharBox(&requests.FPDFText_GetLooseCharBox{TextPage: p.text, Index: i})).Rect)
	m := must(p.FPDFText_GetMatrix(&requests.FPDFText_GetMatrix{TextPage: p.text, Index: i})).Matrix
	size := must(p.FPDFText_GetFontSize(&requests.FPDFText_GetFontSize{TextPage: p.text, Index: i})).FontSize
	angle := math.Atan2(float64(m.B)*size, float64(m.A)*size) * 180 / math.Pi
	size = math.Abs(size) * math.Hypot(float64(m.C), float64(m.D))
	// A bitmap font has a scale of its own, and its size says nothing.
	const usualSize = 10
	if extent := max(box.Right-box.Left, box.Top-box.Bottom); size < 2 && extent > 2*size || size == 0 {
		size = usualSize
	}
	return layout.Glyph{Text: text, X: origin.X, Y: origin.Y, Box: box, Size: size, Angle: angle, After: after}
}

func boxOf(r structs.FPDF_FS_RECTF) layout.Box {
	return layout.Box{
		Left: float64(min(r.Left, r.Right)), Bottom: float64(min(r.Bottom, r.Top)),
		Right: float64(max(r.Left, r.Right)), Top: float64(max(r.Bottom, r.Top)),
	}
}

func hasReadableText(text string) bool {
	return strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsSpace(r) && r != utf8.RuneError })
}
