package cli

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"

	"github.com/go-json-experiment/json"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/spf13/cobra"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/load/ingest"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/engine/workspace"
	"github.com/otflash/flash/store/catalog"
	"github.com/otflash/flash/studio/daemon"
)

// demoQueries maps each language of the sample to its top3 query.
var demoQueries = map[string]string{"zh": "examples/top3.sql", "en": "examples/top3.en.sql"}

func (a *app) demoCommand() *cobra.Command {
	var options daemon.ServeOptions
	var language string
	var once bool
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Build the sample workspace, answer top3 through MCP, and serve it",
		Args:  cobra.NoArgs,
		RunE: does(func(ctx context.Context, _ []string) error {
			if demoQueries[language] == "" {
				return usageError("--lang is zh or en")
			}
			ontology, err := a.buildSample(ctx, language)
			if err != nil {
				return err
			}
			if err := a.answerTop3(ctx, language, ontology); err != nil || once {
				return err
			}
			return a.serveSample(ctx, options)
		}),
	}
	cmd.Flags().BoolVar(&once, "once", false, "exit after the answer")
	cmd.Flags().StringVar(&language, "lang", "zh", "language of the sample: zh or en")
	offer(cmd, "lang", "zh", "en")
	listenFlag(cmd, &options)
	return cmd
}

// buildSample writes the sample's missing files, ingests them, and returns the sample's ontology.
func (a *app) buildSample(ctx context.Context, language string) (ontology engine.Resource, err error) {
	if a.workspace == "" {
		cache, err := os.UserCacheDir()
		if err != nil {
			return ontology, usageError("there is no cache folder to build the sample in; name a folder with -w")
		}
		a.workspace = filepath.Join(cache, "flash", "demo-"+language)
	}
	sample, err := fs.Sub(a.assets.Files, "testdata/top3/"+language)
	if err != nil {
		return ontology, err
	}
	if err := cmp.Or(workspace.CheckState(a.root()), a.refuseOtherWorkspace(sample)); err != nil {
		return ontology, err
	}
	err = fs.WalkDir(sample, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := fs.ReadFile(sample, name)
		return errors.Join(err, writeIfAbsent(filepath.Join(a.root(), name), content))
	})
	a.assets.Settings = bytes.Replace(a.assets.Settings,
		[]byte("#features.artifacts = false"), []byte("features.artifacts = true"), 1)
	if err := errors.Join(err, a.createWorkspace()); err != nil {
		return ontology, err
	}
	report, err := ask(ctx, a, daemon.Run, ingest.RunRequest{})
	if err != nil {
		return ontology, err
	}
	if len(report.Failures) > 0 {
		return ontology, report.Failures[0].Error
	}
	status, err := ask(ctx, a, daemon.Status, daemon.None{})
	if err != nil {
		return ontology, err
	}
	a.say("The sample workspace is at %s.\n", a.root())
	return status.Ontologies[0], a.publishReturns(ctx, language, status.Ontologies[0].Name)
}

// refuseOtherWorkspace keeps the sample out of a workspace with a catalog of its own.
func (a *app) refuseOtherWorkspace(sample fs.FS) error {
	snapshot, err := catalog.Load(a.root())
	if err != nil || len(snapshot.Ontologies.Ontologies) == 0 {
		return err
	}
	for _, source := range snapshot.Pipelines.Sources {
		if len(source.Reader.Files) == 0 {
			continue
		}
		if _, err := fs.Stat(sample, source.Reader.Files[0]); err == nil {
			return nil
		}
	}
	return message.Error(engine.CodeInvalidArgument, "cli/not_the_sample", a.root())
}

// answerTop3 asks as any agent would: with the official MCP client.
func (a *app) answerTop3(ctx context.Context, language string, ontology engine.Resource) error {
	top3, err := fs.ReadFile(a.assets.Files, demoQueries[language])
	if err != nil {
		return err
	}
	local, err := daemon.OpenSession(ctx, a.root(),
		access.LocalClient{User: access.AdminName, Name: "demo", Endpoint: engine.EndpointOntology}, false)
	if err != nil {
		return err
	}
	defer local.Close()
	transport := &sdk.StreamableClientTransport{
		Endpoint: "http://flash/mcp", HTTPClient: &http.Client{Transport: local},
	}
	session, err := sdk.NewClient(&sdk.Implementation{Name: "flash-demo", Version: daemon.Version()}, nil).
		Connect(ctx, transport, nil)
	if err != nil {
		return err
	}
	defer session.Close()
	answer, err := session.CallTool(ctx, &sdk.CallToolParams{
		Name: "dfc_table", Arguments: map[string]any{"action": "query", "ontologyId": ontology.ID, "sql": string(top3)},
	})
	if err != nil {
		return err
	}
	text := []byte(answer.Content[0].(*sdk.TextContent).Text)
	if refusal := new(engine.Error); answer.IsError {
		return errors.Join(json.Unmarshal(text, refusal), refusal)
	}
	var result engine.TableResult
	if err := json.Unmarshal(text, &result); err != nil {
		return fmt.Errorf("decode the demo's answer: %w", err)
	}
	return a.show(result, func() {
		a.say("The top three products of each region and category, through the MCP tool dfc_table:\n")
		a.printRows(result)
		receipt := result.Receipt
		a.printf("\n%s\nReceipt    %s, issued %s\nRows hash  %s\nSignature  %s\nKey        %s\n",
			count(result.RowCount, "row"), receipt.ID, receipt.IssuedAt,
			result.RowsSHA256, receipt.Signature, receipt.KeyID)
	})
}

func (a *app) serveSample(ctx context.Context, options daemon.ServeOptions) error {
	a.client.Close()
	options.Ready = func(url string, host *daemon.Host, _ bool) error {
		a.say("")
		err := errors.Join(a.announce(url, host, false), a.sayToken(host, nil))
		a.say("For a client that starts its own server: flash stdio -w %q\nStop with Ctrl-C.", host.Root)
		return err
	}
	err := daemon.Serve(ctx, a.root(), options)
	if engine.HasCode(err, daemon.CodeAddressInUse) && options.Listen == "" {
		options.Listen = "127.0.0.1:0"
		return daemon.Serve(ctx, a.root(), options)
	}
	return err
}
