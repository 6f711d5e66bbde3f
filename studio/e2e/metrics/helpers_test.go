package metrics

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/studio/e2e/flashtest"
)

// declare writes the catalog from the items of its four lists.
func declare(w *flashtest.Workspace, sources, processors, metrics, dashboards string) {
	for stem, list := range map[string]string{
		"pipelines": "sources:" + sources, "processors": "processors:" + processors, "metrics": "metrics:" + metrics,
		"dashboards": "dashboards:" + dashboards,
	} {
		w.Write(w.In("catalog/"+stem+".yaml"), "version: 1\n"+list+"\n")
	}
}

func ask(agent *flashtest.Agent, args flashtest.Args) engine.TableResult {
	agent.T.Helper()
	return flashtest.Call[engine.TableResult](agent, "metric_query", args)
}

func of(metrics ...string) flashtest.Args { return flashtest.Args{"metrics": metrics} }

func with(args flashtest.Args, more ...any) flashtest.Args {
	for ; len(more) > 0; more = more[2:] {
		args[more[0].(string)] = more[1]
	}
	return args
}

func holdsNo(w *flashtest.Workspace, text string) {
	_ = filepath.WalkDir(w.In("state"), func(path string, entry os.DirEntry, _ error) error {
		if content, _ := os.ReadFile(path); entry.Type().IsRegular() && strings.Contains(string(content), text) {
			w.T.Errorf("%s holds %q", path, text)
		}
		return nil
	})
}
