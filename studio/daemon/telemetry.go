package daemon

import (
	"context"
	"log/slog"
	"net/http"
	"os"
	"path/filepath"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/store"
)

// LogSettings say how an owner writes its log, which goes to stderr or to state/owner.log.
type LogSettings struct {
	Format string     `toml:"format"`
	Level  slog.Level `toml:"level"`
}

func (l LogSettings) use() {
	options := &slog.HandlerOptions{Level: l.Level}
	if l.Format == "json" {
		slog.SetDefault(slog.New(slog.NewJSONHandler(os.Stderr, options)))
	} else {
		slog.SetDefault(slog.New(slog.NewTextHandler(os.Stderr, options)))
	}
}

// telemetry counts tool calls. No label or log line holds an argument or a result.
type telemetry struct {
	registry *prometheus.Registry
	calls    *prometheus.CounterVec
	seconds  *prometheus.HistogramVec
}

func newTelemetry(root string) *telemetry {
	t := &telemetry{
		registry: prometheus.NewRegistry(),
		calls: prometheus.NewCounterVec(prometheus.CounterOpts{
			Name: "flash_tool_calls_total", Help: "Tool calls, by their error code or OK.",
		}, []string{"tool", "code"}),
		seconds: prometheus.NewHistogramVec(prometheus.HistogramOpts{
			Name: "flash_tool_call_seconds", Help: "How long tool calls take.",
			Buckets: prometheus.ExponentialBuckets(0.00025, 4, 10),
		}, []string{"tool"}),
	}
	stateBytes := prometheus.NewGaugeFunc(prometheus.GaugeOpts{
		Name: "flash_state_file_bytes", Help: "The size of " + store.StateFile + ".",
	}, func() float64 {
		if info, err := os.Stat(filepath.Join(root, store.StateFile)); err == nil {
			return float64(info.Size())
		}
		return 0
	})
	t.registry.MustRegister(t.calls, t.seconds, stateBytes, collectors.NewGoCollector(),
		collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	return t
}

func (t *telemetry) observe(
	ctx context.Context, caller engine.Caller, tool string, code engine.Code, took time.Duration,
) {
	t.calls.WithLabelValues(tool, string(code)).Inc()
	t.seconds.WithLabelValues(tool).Observe(took.Seconds())
	if slog.Default().Enabled(ctx, slog.LevelDebug) {
		slog.DebugContext(ctx, "tool call", "tool", tool, "code", code, "userId",
			caller.UserID, "grantId", caller.GrantID, "seconds", took.Seconds())
	}
}

func (h *Host) serveMetrics(w http.ResponseWriter, r *http.Request, caller engine.Caller) {
	if _, err := h.Access.Admin(caller); err != nil {
		failure := message.Public(err)
		http.Error(w, failure.Message, failure.Class().HTTPStatus())
		return
	}
	promhttp.HandlerFor(h.telemetry.registry, promhttp.HandlerOpts{}).ServeHTTP(w, r)
}
