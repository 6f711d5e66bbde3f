package extract

import (
	"archive/zip"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/url"
	"path"
	"strings"
)

// compoundFile starts an Office file that has a password, or that is in a format from before 2007.
const compoundFile = "\xd0\xcf\x11\xe0"

// An archive is the ZIP file of a DOCX, PPTX or ODT document. It keeps its first failure, after which parts are nil.
type archive struct {
	format string
	files  map[string]*zip.File
	// tags and size count what has been unpacked.
	tags, size int
	err        error
}

func openArchive(format string, data []byte) (*archive, error) {
	if bytes.HasPrefix(data, []byte(compoundFile)) {
		return nil, refuse("extract/locked_or_old_office")
	}
	zipped, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return nil, broken(format, err)
	}
	a := &archive{format: format, files: map[string]*zip.File{}}
	for _, file := range zipped.File {
		a.files[strings.ToLower(strings.ReplaceAll(file.Name, `\`, "/"))] = file
	}
	return a, nil
}

// part returns the root element of an XML file, or nil if there is no such file.
func (a *archive) part(name string) *element {
	file := a.files[strings.ToLower(name)]
	if file == nil || a.err != nil {
		return nil
	}
	root, err := a.parse(file)
	if _, isRefusal := errors.AsType[*Error](err); err != nil && !isRefusal {
		err = broken(a.format, fmt.Errorf("%s: %w", name, err))
	}
	a.err = err
	if roots := root.elements(); len(roots) > 0 {
		return roots[0]
	}
	return nil
}

// required is part for a file without which text would be lost.
func (a *archive) required(name string) *element {
	root := a.part(name)
	if root == nil {
		a.err = cmp.Or(a.err, broken(a.format, fmt.Errorf("the part %q is missing", name)))
	}
	return root
}

func (a *archive) parse(file *zip.File) (*element, error) {
	a.size += int(min(file.UncompressedSize64, MaxFileBytes+1))
	if a.size > MaxFileBytes {
		return nil, ErrTooLarge
	}
	packed, err := file.Open()
	if err != nil {
		return nil, err
	}
	defer packed.Close()
	data := make([]byte, file.UncompressedSize64)
	if _, err := io.ReadFull(packed, data); err != nil {
		return nil, err
	}
	if _, err := io.Copy(io.Discard, packed); err != nil { // the checksum is tested at the end
		return nil, err
	}
	a.tags += bytes.Count(data, []byte("<"))
	if a.tags > maxTags {
		return nil, refuse("extract/too_much_markup", maxTags/1_000_000)
	}
	return parseXML(data)
}

// links are the relationships of one part of an Office file.
type links struct {
	// byID and byKind lead to the names of parts. A kind is the last word of a relationship's type.
	byID   map[string]string
	byKind map[string][]string
}

// linksOf reads the relationships of a part, or those of the whole file if the name is empty.
func (a *archive) linksOf(name string) links {
	folder, base := path.Split(name)
	found := links{byID: map[string]string{}, byKind: map[string][]string{}}
	for _, link := range a.part(folder + "_rels/" + base + ".rels").all("Relationship") {
		target := link.attr("Target")
		if !strings.HasPrefix(target, "/") {
			target = path.Join(folder, target)
		}
		target = strings.TrimPrefix(target, "/")
		if unescaped, err := url.PathUnescape(target); err == nil && a.files[strings.ToLower(target)] == nil {
			target = unescaped
		}
		kind := path.Base(link.attr("Type"))
		found.byID[link.attr("Id")], found.byKind[kind] = target, append(found.byKind[kind], target)
	}
	return found
}

// target is the first part of a kind, or else the one with its usual name.
func (l links) target(kind, usual string) string {
	if targets := l.byKind[kind]; len(targets) > 0 {
		return targets[0]
	}
	return usual
}
