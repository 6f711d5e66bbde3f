package knowledge

import (
	"io/fs"
	"os"
	"path/filepath"

	"github.com/otflash/flash/index/extract"
)

// A File is a document that a person asked to import.
type File struct {
	// Path is absolute. Folder is the folder that was named, or empty if the file itself was.
	Path, Folder string
}

// Found sorts the paths of an import.
type Found struct {
	Documents []File
	// Rest are the paths that are no document and no folder of documents alone, and Others the files in them.
	Rest, Others []string
}

// Find picks the documents out of files and folders, in which it passes over hidden files.
func Find(paths []string) (found Found, err error) {
	for _, path := range paths {
		info, err := os.Stat(path)
		if err != nil {
			return found, err
		}
		before := found
		note := func(file File) {
			if extract.IsDocument(file.Path) {
				found.Documents = append(found.Documents, file)
			} else {
				found.Others = append(found.Others, file.Path)
			}
		}
		if !info.IsDir() {
			note(File{Path: path})
		} else if err := walk(path, note); err != nil {
			return found, err
		}
		if len(found.Others) > len(before.Others) || len(found.Documents) == len(before.Documents) {
			found.Rest = append(found.Rest, path)
		}
	}
	return found, nil
}

func walk(folder string, visit func(File)) error {
	return fs.WalkDir(os.DirFS(folder), ".", func(name string, entry fs.DirEntry, err error) error {
		switch hidden := name != "." && isHidden(name); {
		case err == nil && hidden && entry.IsDir():
			return fs.SkipDir
		case err == nil && !hidden && !entry.IsDir():
			visit(File{Path: filepath.Join(folder, name), Folder: folder})
		}
		return err
	})
}

// within is the file's path in the imported folder.
func (f File) within() string {
	if relative, err := filepath.Rel(f.Folder, f.Path); err == nil {
		return filepath.ToSlash(relative)
	}
	return filepath.Base(f.Path)
}
