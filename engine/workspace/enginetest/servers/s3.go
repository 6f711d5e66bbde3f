package servers

import (
	"net"
	"os"
	"path/filepath"
	"testing"

	"github.com/otflash/flash/engine/workspace/enginetest/expect"
)

// AccessKey goes with Password at an S3.
const AccessKey = "flashtest"

// An S3 serves each folder in Buckets as a bucket.
type S3 struct {
	*Process
	Buckets, Endpoint string
}

// StartS3 runs rclone until the test ends, or calls expect.Missing if it is not installed.
func StartS3(t testing.TB) *S3 {
	rclone := expect.Program(t, "rclone")
	s := &S3{Process: newProcess(t, nil)}
	s.Buckets, s.Endpoint = filepath.Join(s.dir, "buckets"), "http://"+s.Address
	expect.OK(t, os.Mkdir(s.Buckets, 0o755))
	s.start(t, "KILL", rclone, "serve", "s3", s.Buckets, "--addr", s.Address, "--auth-key", AccessKey+","+Password,
		"--dir-cache-time", "0s", "--config", os.DevNull, "--cache-dir", s.dir)
	t.Cleanup(s.Kill)
	expect.Eventually(t, "rclone answers", func() bool {
		conn, err := net.Dial("tcp", s.Address)
		return err == nil && conn.Close() == nil
	})
	return s
}

// Put stores an object, named by its bucket and its key.
func (s *S3) Put(t testing.TB, path, content string) {
	path = filepath.Join(s.Buckets, path)
	expect.OK(t, os.MkdirAll(filepath.Dir(path), 0o755))
	expect.OK(t, os.WriteFile(path, []byte(content), 0o644))
}

// Keys are the variables that sign in to an S3.
func Keys() map[string]string {
	return map[string]string{"AWS_ACCESS_KEY_ID": AccessKey, "AWS_SECRET_ACCESS_KEY": Password}
}
