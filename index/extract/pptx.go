package extract

import (
	"slices"

	"github.com/otflash/flash/store/phrase"
)

// readPPTX gives a page for each slide: its title, its shapes in their order, and the speaker's notes.
func readPPTX(data []byte) (Document, error) {
	a, err := openArchive("PPTX", data)
	if err != nil {
		return Document{}, err
	}
	name := a.linksOf("").target("officeDocument", "ppt/presentation.xml")
	slides, main := a.required(name).at("sldIdLst").all("sldId"), a.linksOf(name)
	var b builder
	for i, listed := range slides {
		b.startPage()
		name := main.byID[listed.attr("id")]
		slide, own := a.required(name), a.linksOf(name)
		b.writeSlide(a, own, slide)
		if b.text.Len() == b.doc.Pages[i] && slide.first("pic") != nil {
			b.doc.UnreadPages = append(b.doc.UnreadPages, i+1)
		}
		for _, shape := range a.part(own.target("notesSlide", "")).all("sp") {
			if placeholderOf(shape) == "body" {
				b.paragraph(drawnText(shape))
			}
		}
	}
	if unread := b.doc.UnreadPages; len(unread) > 0 {
		b.doc.Gaps = []phrase.Phrase{phrase.Of("extract/pages_not_read", phrase.List("common/comma", unread))}
	}
	return b.document(), a.err
}

func placeholderOf(shape *element) string { return shape.at("nvSpPr", "nvPr", "ph").attr("type") }

func isSlideTitle(shape *element) bool {
	return slices.Contains([]string{"title", "ctrTitle"}, placeholderOf(shape))
}

func (b *builder) writeSlide(a *archive, own links, slide *element) {
	shapes := slide.all("sp", "graphicData")
	title := slices.IndexFunc(shapes, isSlideTitle)
	if title >= 0 {
		b.heading(1, drawnText(shapes[title]))
	}
	if title < 0 || b.text.Len() == b.doc.Pages[len(b.doc.Pages)-1] {
		b.endSection()
	}
	for i, shape := range shapes {
		switch {
		case i == title || placeholderOf(shape) == "sldNum":
		case shape.name == "sp":
			b.paragraph(drawnText(shape))
		default:
			b.writeGraphic(a, own, shape)
		}
	}
}

// endSection keeps a slide without a title from standing under that of the slide before.
func (b *builder) endSection() {
	if len(b.doc.Headings) > 0 {
		b.doc.Headings = append(b.doc.Headings, Heading{Level: 1, Start: b.text.Len()})
	}
}
