package store

// The places in a workspace, relative to its root.
const (
	SettingsFile = "flash.toml"
	DataDir      = "data"
	CatalogDir   = "catalog"
	StateDir     = "state"
	StateFile    = StateDir + "/flash.db"
	TablesDir    = StateDir + "/tables"
	IndexDir     = StateDir + "/index"
	// NewestFile holds the path of the latest file in TablesDir that was in use.
	NewestFile = StateDir + "/newest-table-file"
	// TempDir is emptied whenever an owner starts.
	TempDir = StateDir + "/tmp"
)

// OwnerLockName is the file in StateDir that the one process that has the workspace open keeps locked.
const OwnerLockName = "owner.lock"
