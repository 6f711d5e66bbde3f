package access

import (
	"testing"

	"github.com/otflash/flash/studio/e2e/flashtest"
)

const (
	sales   = "id,region,amount,margin\n1,East,10,1\n2,East,20,2\n3,West,400,3\n4,North,5000,4\n"
	listing = `{"jsonrpc":"2.0","id":1,"method":"tools/list"}`
)

// team serves the ontology shop, which the reader ana may read.
func team(t *testing.T, settings string) (*flashtest.Workspace, *flashtest.Server) {
	t.Parallel()
	w := flashtest.New(t)
	w.Write(w.In("flash.toml"), settings)
	w.Run("init")
	server := w.Serve()
	w.Import("sales.csv", sales, "--ontology", "shop")
	w.AddUser("ana")
	w.Run("allow", "ana", "--ontology", "shop")
	return w, server
}

func status(server *flashtest.Server, path, token string) int {
	return server.Do("POST", path, listing, "Authorization", "Bearer "+token).Status
}
