package mcp

import (
	"context"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

func TestAPanicBecomesAnErrorThatHidesItsCause(t *testing.T) {
	_, err := recoverPanics(func(context.Context, string, sdk.Request) (sdk.Result, error) {
		panic("secret")
	})(t.Context(), "tools/call", nil)
	if err == nil || strings.Contains(err.Error(), "secret") {
		t.Errorf("got %v", err)
	}
}
