package extract

import (
	"math"

	"github.com/klippa-app/go-pdfium/enums"
	"github.com/klippa-app/go-pdfium/references"
	"github.com/klippa-app/go-pdfium/requests"
	"github.com/klippa-app/go-pdfium/structs"

	"github.com/otflash/flash/index/extract/layout"
)

const (
	// ruleWidth is the most points that a rule is thick.
	ruleWidth = 3
	// mostPieces is more straight pieces than a page of tables has. A drawing's further ones are not looked at.
	mostPieces = 20_000
	// mostObjects bounds the objects of a page, among which those of a form count each time that it is drawn.
	mostObjects = 100_000
)

type matrix = structs.FPDF_FS_MATRIX

var identity = matrix{A: 1, D: 1}

// within gives the matrix that applies m and then outer.
func within(m, outer matrix) matrix {
	e, f := apply(outer, m.E, m.F)
	return matrix{
		A: m.A*outer.A + m.B*outer.C, B: m.A*outer.B + m.B*outer.D,
		C: m.C*outer.A + m.D*outer.C, D: m.C*outer.B + m.D*outer.D,
		E: e, F: f,
	}
}

func apply(m matrix, x, y float32) (float32, float32) {
	return m.A*x + m.C*y + m.E, m.B*x + m.D*y + m.F
}

// readObjects finds the page's rules and pictures, and readies its text to be read.
func (p *pdfPage) readObjects() {
	for i := range must(p.FPDFPage_CountObjects(&requests.FPDFPage_CountObjects{Page: p.ref})).Count {
		object := must(p.FPDFPage_GetObject(&requests.FPDFPage_GetObject{Page: p.ref, Index: i})).PageObject
		p.readObject(object, identity)
	}
}

func (p *pdfPage) readObject(object references.FPDF_PAGEOBJECT, outer matrix) {
	p.objects++
	placed := func() matrix {
		return within(must(p.FPDFPageObj_GetMatrix(&requests.FPDFPageObj_GetMatrix{PageObject: object})).Matrix, outer)
	}
	switch must(p.FPDFPageObj_GetType(&requests.FPDFPageObj_GetType{PageObject: object})).Type {
	case enums.FPDF_PAGEOBJ_TEXT:
		p.keepText(object)
	case enums.FPDF_PAGEOBJ_IMAGE:
		m := placed()
		p.pictured += math.Abs(float64(m.A*m.D - m.B*m.C))
	case enums.FPDF_PAGEOBJ_PATH:
		if p.objects < mostObjects && len(p.Rules) < mostPieces {
			p.readPath(object, placed())
		}
	case enums.FPDF_PAGEOBJ_FORM:
		m := placed()
		count := must(p.FPDFFormObj_CountObjects(&requests.FPDFFormObj_CountObjects{PageObject: object})).Count
		for i := 0; i < count && p.objects < mostObjects; i++ {
			request := &requests.FPDFFormObj_GetObject{PageObject: object, Index: uint64(i)}
			p.readObject(must(p.FPDFFormObj_GetObject(request)).PageObject, m)
		}
	}
}

// keepText gives a width to text that has none. PDFium passes over such text, and a lone character has none if its
// font is not embedded and the engine has no glyph for it, as with all Chinese. An outline's pen adds a width.
func (p *pdfPage) keepText(object references.FPDF_PAGEOBJECT) {
	const leastWidth = 0.01
	bounds := must(p.FPDFPageObj_GetBounds(&requests.FPDFPageObj_GetBounds{PageObject: object}))
	if bounds.Right-bounds.Left > leastWidth {
		return
	}
	must(p.FPDFTextObj_SetTextRenderMode(&requests.FPDFTextObj_SetTextRenderMode{
		PageObject: object, TextRenderMode: enums.FPDF_TEXTRENDERMODE_STROKE,
	}))
	must(p.FPDFPageObj_SetStrokeWidth(&requests.FPDFPageObj_SetStrokeWidth{PageObject: object, StrokeWidth: 1}))
	// Moving it nowhere has its bounds computed again.
	must(p.FPDFPageObj_Transform(&requests.FPDFPageObj_Transform{PageObject: object, Transform: identity}))
}

// readPath takes for rules the straight pieces of an outline, and the thin shapes of a filling.
func (p *pdfPage) readPath(path references.FPDF_PAGEOBJECT, m matrix) {
	isOutline := must(p.FPDFPath_GetDrawMode(&requests.FPDFPath_GetDrawMode{PageObject: path})).Stroke
	count := must(p.FPDFPath_CountSegments(&requests.FPDFPath_CountSegments{PageObject: path})).Count
	var shape, last layout.Box
	for i := range min(count, mostPieces) {
		request := &requests.FPDFPath_GetPathSegment{PageObject: path, Index: i}
		segment := must(p.FPDFPath_GetPathSegment(request)).PathSegment
		point := must(p.FPDFPathSegment_GetPoint(&requests.FPDFPathSegment_GetPoint{PathSegment: segment}))
		x, y := apply(m, point.X, point.Y)
		here := boxOf(structs.FPDF_FS_RECTF{Left: x, Right: x, Top: y, Bottom: y})
		switch must(p.FPDFPathSegment_GetType(&requests.FPDFPathSegment_GetType{PathSegment: segment})).Type {
		case enums.FPDF_SEGMENT_BEZIERTO:
			return // a drawing
		case enums.FPDF_SEGMENT_MOVETO:
			p.addRule(shape)
			shape = here
		default:
			if isOutline {
				p.addRule(around(last, here))
			}
		}
		shape, last = around(shape, here), here
	}
	p.addRule(shape)
}

func around(a, b layout.Box) layout.Box {
	return layout.Box{
		Left: min(a.Left, b.Left), Bottom: min(a.Bottom, b.Bottom),
		Right: max(a.Right, b.Right), Top: max(a.Top, b.Top),
	}
}

func (p *pdfPage) addRule(b layout.Box) {
	width, height := b.Right-b.Left, b.Top-b.Bottom
	if min(width, height) <= ruleWidth && max(width, height) > ruleWidth {
		p.Rules = append(p.Rules, b)
	}
}
