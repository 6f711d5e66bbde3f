package extract

import (
	"github.com/klippa-app/go-pdfium/enums"
	"github.com/klippa-app/go-pdfium/references"
	"github.com/klippa-app/go-pdfium/requests"
	"github.com/klippa-app/go-pdfium/structs"

	"github.com/otflash/flash/index/extract/layout"
	"github.com/otflash/flash/index/extract/plain"
)

// noViewer answers the calls that a form makes of the program that shows it.
var noViewer = structs.FPDF_FORMFILLINFO{
	FFI_Invalidate:         func(references.FPDF_PAGE, float64, float64, float64, float64) {},
	FFI_SetCursor:          func(enums.FXCT) {},
	FFI_SetTimer:           func(int, func(int)) int { return 0 },
	FFI_KillTimer:          func(int) {},
	FFI_GetLocalTime:       func() structs.FPDF_SYSTEMTIME { return structs.FPDF_SYSTEMTIME{} },
	FFI_GetPage:            func(references.FPDF_DOCUMENT, int) *references.FPDF_PAGE { return nil },
	FFI_GetRotation:        func(references.FPDF_PAGE) enums.FPDF_PAGE_ROTATION { return 0 },
	FFI_ExecuteNamedAction: func(string) {},
}

// readFields reads what was filled into a form's fields, or typed onto the page.
func (p *pdfPage) readFields() {
	for i := range must(p.FPDFPage_GetAnnotCount(&requests.FPDFPage_GetAnnotCount{Page: p.ref})).Count {
		opened, err := p.FPDFPage_GetAnnot(&requests.FPDFPage_GetAnnot{Page: p.ref, Index: i})
		if err != nil {
			continue // files list annotations that they no longer hold
		}
		annotation := opened.Annotation
		if text := plain.OneLine(p.shownIn(annotation)); text != "" {
			place := must(p.FPDFAnnot_GetRect(&requests.FPDFAnnot_GetRect{Annotation: annotation})).Rect
			p.Fields = append(p.Fields, layout.Field{Text: text, Box: boxOf(place)})
		}
		must(p.FPDFPage_CloseAnnot(&requests.FPDFPage_CloseAnnot{Annotation: annotation}))
	}
}

func (p *pdfPage) shownIn(annotation references.FPDF_ANNOTATION) string {
	flags := must(p.FPDFAnnot_GetFlags(&requests.FPDFAnnot_GetFlags{Annotation: annotation})).Flags
	kind := must(p.FPDFAnnot_GetSubtype(&requests.FPDFAnnot_GetSubtype{Annotation: annotation})).Subtype
	switch {
	case flags&enums.FPDF_ANNOT_FLAG_HIDDEN != 0:
	case kind == enums.FPDF_ANNOT_SUBTYPE_FREETEXT:
		return p.entryOf(annotation, "Contents")
	case kind == enums.FPDF_ANNOT_SUBTYPE_WIDGET:
		return p.valueOf(annotation)
	}
	return ""
}

func (p *pdfPage) entryOf(annotation references.FPDF_ANNOTATION, key string) string {
	return must(p.FPDFAnnot_GetStringValue(&requests.FPDFAnnot_GetStringValue{Annotation: annotation, Key: key})).Value
}

func (p *pdfPage) valueOf(field references.FPDF_ANNOTATION) string {
	if p.form == "" {
		request := &requests.FPDFDOC_InitFormFillEnvironment{Document: p.document, FormFillInfo: noViewer}
		p.form = must(p.FPDFDOC_InitFormFillEnvironment(request)).FormHandle
	}
	request := &requests.FPDFAnnot_GetFormFieldType{FormHandle: p.form, Annotation: field}
	kind, err := p.FPDFAnnot_GetFormFieldType(request)
	if err != nil || kind.FormFieldType <= enums.FPDF_FORMFIELD_TYPE_UNKNOWN {
		return p.entryOf(field, "V") // merging files often leaves fields that no form lists
	}
	switch kind.FormFieldType {
	case enums.FPDF_FORMFIELD_TYPE_CHECKBOX, enums.FPDF_FORMFIELD_TYPE_RADIOBUTTON:
		if must(p.FPDFAnnot_IsChecked(&requests.FPDFAnnot_IsChecked{FormHandle: p.form, Annotation: field})).IsChecked {
			return "☑"
		}
		return "☐"
	case enums.FPDF_FORMFIELD_TYPE_TEXTFIELD, enums.FPDF_FORMFIELD_TYPE_COMBOBOX, enums.FPDF_FORMFIELD_TYPE_LISTBOX:
		flags := &requests.FPDFAnnot_GetFormFieldFlags{FormHandle: p.form, Annotation: field}
		const password = 1 << 13
		if must(p.FPDFAnnot_GetFormFieldFlags(flags)).Flags&password == 0 {
			value := &requests.FPDFAnnot_GetFormFieldValue{FormHandle: p.form, Annotation: field}
			return must(p.FPDFAnnot_GetFormFieldValue(value)).FormFieldValue
		}
	}
	return ""
}
