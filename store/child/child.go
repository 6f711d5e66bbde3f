// Package child starts this program again as a worker: a process that can be measured and killed.
// A package's init asks Is whether to serve as its worker, so a test binary can be one too.
package child

import (
	"bufio"
	"encoding/gob"
	"os"
	"os/exec"
)

// A Process reads requests on its stdin, and writes replies to its stdout.
type Process struct {
	Requests *gob.Encoder
	Replies  *gob.Decoder
	command  *exec.Cmd
}

// Is reports whether this process was started as the worker with a name.
func Is(name string) bool { return len(os.Args) == 1 && os.Args[0] == name }

// Start starts a worker, which lists of processes show by its name.
func Start(name string) (*Process, error) {
	program, err := os.Executable()
	if _, notLinux := os.Stat("/proc/self/exe"); notLinux == nil {
		program, err = "/proc/self/exe", nil // which is still this build after an upgrade has replaced the file
	}
	if err != nil {
		return nil, err
	}
	command := exec.Command(program)
	command.Args, command.Stderr = []string{name}, os.Stderr
	requests, err := command.StdinPipe()
	if err != nil {
		return nil, err
	}
	replies, err := command.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := command.Start(); err != nil {
		return nil, err
	}
	return &Process{gob.NewEncoder(requests), gob.NewDecoder(bufio.NewReader(replies)), command}, nil
}

// ID is the process's id.
func (p *Process) ID() int { return p.command.Process.Pid }

// Kill may be called at any time, and from any goroutine.
func (p *Process) Kill() {
	_ = p.command.Process.Kill() // it may have ended already
}

// End kills the process, waits for it, and returns how it ended.
func (p *Process) End() *os.ProcessState {
	p.Kill()
	_ = p.command.Wait() // which reports the kill
	return p.command.ProcessState
}
