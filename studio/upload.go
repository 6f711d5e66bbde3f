package studio

import (
	"cmp"
	"errors"
	"io"
	"mime/multipart"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/ingest"
	"github.com/otflash/flash/engine/intake"
	"github.com/otflash/flash/store/catalog"
)

func (s *Studio) showUpload(v *visit) error { return s.showReport(v, "upload", intake.Report{}, nil) }

func (s *Studio) showReport(v *visit, name string, report intake.Report, failure error) error {
	v.failed(failure)
	ontologies, err := s.Access.Delegable(v.User, engine.EndpointOntology)
	if err != nil {
		return err
	}
	shown := struct {
		intake.Report
		Known   []string
		Usual   string
		Options catalog.ReadOptions
	}{Report: report, Usual: catalog.DefaultOntology}
	for i, ontology := range ontologies {
		if shown.Known = append(shown.Known, ontology.Name); i == 0 || ontology.ID == idOf(v.cookie(ontologyCookie)) {
			shown.Usual = ontology.Name
		}
	}
	return v.page(name, shown)
}

func (s *Studio) upload(v *visit) error {
	report, err := s.importUploads(v)
	return s.showReport(v, "upload", report, err)
}

func (s *Studio) importUploads(v *visit) (intake.Report, error) {
	options, err := v.readOptions()
	if err != nil {
		return intake.Report{}, err
	}
	folder, err := s.scratchFolder()
	if err != nil {
		return intake.Report{}, err
	}
	defer os.RemoveAll(folder)
	paths, err := v.saveUploads(folder)
	if err != nil {
		return intake.Report{}, err
	}
	taken := v.Value("taken")
	report, err := s.Intake.Import(v.r.Context(), intake.ImportRequest{ImportRequest: ingest.ImportRequest{
		Paths: paths, Ontology: v.Value("ontology"), Name: v.Value("name"), Replace: taken == "replace", Append: taken == "append", Options: options,
	}, KnowledgeBase: v.Value("base")}, engine.Silent)
	for i, failure := range report.Failures {
		report.Failures[i].Name = filepath.Base(failure.Name)
	}
	report.Skipped = engine.Map(report.Skipped, filepath.Base)
	return report, err
}

// saveUploads writes the form's files into a folder, and overwrites nothing.
func (v *visit) saveUploads(folder string) (paths []string, err error) {
	form := v.r.MultipartForm
	if form == nil || len(form.File["file"]) == 0 {
		return nil, engine.Errorf(engine.CodeInvalidArgument, "No file was sent.").Remedy("Choose a file.")
	}
	for _, upload := range form.File["file"] {
		if upload.Filename != filepath.Base(upload.Filename) || strings.HasPrefix(upload.Filename, ".") {
			return nil, engine.Errorf(engine.CodeInvalidArgument, "%.100q cannot name a file here.", upload.Filename).Remedy("Rename it, without a dot in front.")
		}
		path := filepath.Join(folder, upload.Filename)
		if err := saveUpload(upload, path); errors.Is(err, os.ErrExist) {
			return nil, engine.Errorf(ingest.CodeNameTaken, "There is already a file named %q.", upload.Filename).Remedy("Rename it and send it again.")
		} else if err != nil {
			return nil, err
		}
		paths = append(paths, path)
	}
	return paths, nil
}

func saveUpload(upload *multipart.FileHeader, path string) error {
	from, err := upload.Open()
	if err != nil {
		return err
	}
	defer from.Close()
	to, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return err
	}
	_, err = io.Copy(to, from)
	if err = errors.Join(err, to.Close()); err != nil {
		return errors.Join(err, os.Remove(path))
	}
	return nil
}

// readOptions reads the fields of the template "reading".
func (v *visit) readOptions() (options catalog.ReadOptions, err error) {
	number := func(name string) int {
		n, bad := strconv.Atoi(cmp.Or(v.Value(name), "0"))
		if bad != nil {
			err = engine.Errorf(engine.CodeInvalidArgument, "%.40q is not a number of rows.", v.Value(name)).Remedy("Give a whole number.")
		}
		return n
	}
	options = catalog.ReadOptions{
		Encoding: v.Value("encoding"), Delimiter: v.r.FormValue("delimiter"), Decimal: v.Value("decimal"), DateOrder: v.Value("dateOrder"),
		HeaderRow: number("headerRow"), FirstRow: number("firstRow"), Sheet: v.Value("sheet"), Member: v.Value("member"),
	}
	if v.Value("footerRows") != "" {
		options.FooterRows = new(number("footerRows"))
	}
	for name := range v.r.Form {
		if column, isType := strings.CutPrefix(name, "type."); isType && v.Value(name) != "" {
			if options.Types == nil {
				options.Types = map[string]string{}
			}
			options.Types[column] = v.Value(name)
		}
	}
	return options, err
}

func (s *Studio) source(ontology, table string) (*catalog.Source, error) {
	snapshot, err := catalog.Load(s.Root)
	if err != nil {
		return nil, err
	}
	if source := snapshot.Table(ontology, table); source != nil {
		return source, nil
	}
	return nil, engine.Errorf(ingest.CodeNoSource, "The catalog does not declare the table %.80q.", table).Remedy("Upload its file again.")
}

// reread imports a table's own file again, with corrected options.
func (s *Studio) reread(v *visit) error {
	options, err := v.readOptions()
	if err != nil {
		return err
	}
	source, err := s.source(v.Value("o"), v.Value("name"))
	if err != nil {
		return err
	}
	paths, err := source.Reader.Files.Match(s.Root)
	if err != nil || len(paths) == 0 {
		return engine.Errorf(engine.CodeFileUnavailable, "The table's files are missing.").Because(err).Remedy("Upload them again.")
	}
	report, err := s.Intake.Import(v.r.Context(), intake.ImportRequest{ImportRequest: ingest.ImportRequest{
		Paths: []string{filepath.Join(s.Root, paths[0])}, Ontology: source.OntologyName(), Name: source.TableName(), Options: options,
	}}, engine.Silent)
	return s.showReport(v, "outcome", report, err)
}

func (s *Studio) run(v *visit) error {
	name := v.Value("name")
	report, err := s.Intake.Run(v.r.Context(), ingest.RunRequest{Source: name, Ontology: v.Value("o"), Force: name != ""}, engine.Silent)
	return s.showReport(v, "outcome", report, err)
}

func (s *Studio) remove(v *visit) error {
	table := ingest.RemoveRequest{Name: v.Value("name"), Ontology: v.Value("o"), Cascade: v.Value("cascade") != ""}
	_, err := s.Intake.Remove(v.r.Context(), intake.RemoveRequest{RemoveRequest: table, KnowledgeBase: v.Value("base")})
	return err
}
