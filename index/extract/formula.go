package extract

import (
	"cmp"
	"strings"

	"github.com/otflash/flash/index/extract/plain"
)

// officeFormula writes a formula of Word or PowerPoint on one line.
func officeFormula(e *element) string {
	var line plain.Line
	for _, child := range e.elements() {
		addOfficeFormula(&line, child)
	}
	return line.String()
}

func addOfficeFormula(line *plain.Line, e *element) {
	part := func(name string) string { return officeFormula(e.at(name)) }
	// A sign that is not set has its usual value, and one that is set to nothing is left out.
	sign := func(name, usual string) string {
		if set := e.at(e.name+"Pr", name); set != nil {
			return set.val()
		}
		return usual
	}
	each := func(name, separator string) string {
		var parts []string
		for _, child := range e.all(name) {
			parts = append(parts, officeFormula(child))
		}
		return strings.Join(parts, separator)
	}
	switch e.name {
	case "t":
		line.Add(e.content(), plain.Normal)
	case "del", "moveFrom", "rPr", "ctrlPr":
	case "f":
		line.Add(fraction(part("num"), part("den"), e.val("fPr", "type") != "noBar"), plain.Apart)
	case "sSup", "sSub", "sSubSup":
		line.Add(scripted(part("e"), part("sub"), part("sup")), plain.Apart)
	case "sPre":
		line.Add(scripted("", part("sub"), part("sup"))+" "+part("e"), plain.Apart)
	case "limLow":
		line.Add(scripted(part("e"), part("lim"), "")+" ", plain.Apart)
	case "limUpp":
		line.Add(scripted(part("e"), "", part("lim"))+" ", plain.Apart)
	case "rad":
		line.Add(root(part("e"), part("deg")), plain.Apart)
	case "nary":
		line.Add(scripted(sign("chr", "∫"), part("sub"), part("sup"))+" "+part("e"), plain.Normal)
	case "d":
		line.Add(sign("begChr", "(")+each("e", sign("sepChr", "|"))+sign("endChr", ")"), plain.Apart)
	case "func":
		line.Add(part("fName")+" "+part("e"), plain.Normal)
	case "acc":
		line.Add(part("e")+sign("chr", "\u0302"), plain.Normal)
	case "bar":
		line.Add(part("e")+"\u0305", plain.Normal)
	case "eqArr":
		line.Add(each("e", "; "), plain.Apart)
	case "m":
		line.Add(each("mr", "; "), plain.Apart)
	case "e": // of a matrix, since all others are read by their parents
		line.Add(officeFormula(e)+" ", plain.Normal)
	default:
		for _, child := range e.elements() {
			addOfficeFormula(line, child)
		}
	}
}

// mathML writes a formula of a web page or an ODT file on one line.
func mathML(e *element) string {
	if e == nil {
		return ""
	}
	var parts []string
	for _, child := range e.elements() {
		parts = append(parts, mathML(child))
	}
	part := func(i int) string { return strings.Join(parts[min(i, len(parts)):min(i+1, len(parts))], "") }
	switch e.name {
	case "mi", "mn", "mo", "mtext", "ms":
		return e.content()
	case "annotation", "annotation-xml", "mphantom":
		return ""
	case "mspace":
		return " "
	case "mfrac":
		return fraction(part(0), part(1), e.attr("linethickness") != "0")
	case "msup", "mover":
		return scripted(part(0), "", part(1))
	case "msub", "munder", "msubsup", "munderover":
		return scripted(part(0), part(1), part(2))
	case "mroot":
		return root(part(0), part(1))
	case "mfenced":
		return cmp.Or(e.attr("open"), "(") + strings.Join(parts, ", ") + cmp.Or(e.attr("close"), ")")
	case "mtable":
		return strings.Join(parts, "; ")
	case "mtr", "mmultiscripts":
		return strings.Join(parts, " ")
	}
	var line plain.Line
	for _, text := range parts {
		if text != "" && isDigit(text[0]) {
			line.Add(text, plain.Apart)
		} else {
			line.Add(text, plain.Normal)
		}
	}
	if e.name == "msqrt" {
		return root(line.String(), "")
	}
	return line.String()
}

func isDigit(c byte) bool { return c >= '0' && c <= '9' }

func fraction(above, below string, hasBar bool) string {
	if !hasBar {
		return above + "; " + below
	}
	return plain.Term(above) + "/" + plain.Term(below)
}

func scripted(base, lowered, raised string) string {
	if strings.ContainsAny(base, "+-−/^") {
		base = plain.Term(base)
	}
	var line plain.Line
	line.Add(base, plain.Normal)
	line.Add(lowered, plain.Lowered)
	line.Add(raised, plain.Raised)
	return line.String()
}

func root(of, degree string) string {
	if degree == "" {
		return "√" + plain.Term(of)
	}
	return plain.Term(of) + "^(1/" + plain.Term(degree) + ")"
}
