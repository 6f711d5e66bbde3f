package daemon

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"syscall"
	"time"

	"github.com/gofrs/flock"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/store"
)

// OwnerCommand is the hidden command that runs RunDetached.
const OwnerCommand = "owner"

const maxLogBytes = 4 << 20

// spawnOwner starts a detached owner, and returns once it is serving or has found that it is not needed.
func spawnOwner(root string) error {
	program, err := os.Executable()
	if err != nil {
		return fmt.Errorf("find Flash's own executable: %w", err)
	}
	flags := os.O_CREATE | os.O_WRONLY | os.O_APPEND
	if info, err := os.Stat(statePath(root, logName)); err == nil && info.Size() > maxLogBytes {
		flags |= os.O_TRUNC
	}
	log, err := os.OpenFile(statePath(root, logName), flags, 0o600)
	if err != nil {
		return err
	}
	defer log.Close()

	cmd := exec.Command(program, OwnerCommand, "-w", root) //nolint:noctx // the owner outlives its first client
	cmd.Dir, cmd.Stderr, cmd.SysProcAttr = root, log, &syscall.SysProcAttr{Setsid: true}
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return fmt.Errorf("start the process that opens the workspace: %w", err)
	}
	var started event[None]
	err = json.NewDecoder(stdout).Decode(&started)
	go func() { _ = cmd.Wait() }() // only reaps it
	switch {
	case err != nil:
		return message.Error(engine.CodeOwnerUnavailable, "daemon/owner_died", log.Name())
	case started.Error != nil:
		return started.Error
	}
	return nil
}

// RunDetached owns the workspace until its last client has gone. It writes one event to started: how starting went.
func RunDetached(ctx context.Context, root string, started io.Writer) error {
	var o *owner
	lock := flock.New(statePath(root, store.OwnerLockName))
	needed, err := awaitLock(ctx, lock, func() (bool, error) { return anotherWillAnswer(ctx, root) })
	if needed {
		o, err = own(ctx, root, lock, true)
	}
	var outcome event[None]
	if err != nil {
		outcome.Error = message.Candid(err)
	}
	_ = json.NewEncoder(started).Encode(outcome) // the client may have gone; others may not have
	if o == nil {
		return err
	}
	<-o.stopping.Done()
	return o.close()
}

func anotherWillAnswer(ctx context.Context, root string) (bool, error) {
	if conn, err := dialSocket(ctx, root); err == nil {
		return true, conn.Close()
	}
	return isServed(root)
}

// awaitLock takes the lock, unless giveUp, which it asks before each try, says that there is no need.
func awaitLock(ctx context.Context, lock *flock.Flock, giveUp func() (bool, error)) (locked bool, err error) {
	for deadline := time.Now().Add(ownerWait); time.Now().Before(deadline); time.Sleep(pollInterval) {
		if quit, err := giveUp(); quit || err != nil || ctx.Err() != nil {
			return false, errors.Join(err, ctx.Err())
		}
		if locked, err := lock.TryLock(); locked || err != nil {
			return locked, err
		}
	}
	return false, unresponsive()
}

func unresponsive() error {
	return message.Error(engine.CodeOwnerUnavailable, "daemon/owner_unresponsive").Retry()
}
