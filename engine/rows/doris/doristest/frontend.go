package doristest

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"net"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/otflash/flash/engine/workspace/enginetest/expect"
)

// A Frontend passes the MySQL protocol on to MariaDB, and rewords only what Doris alone understands.
type Frontend struct {
	cluster *Cluster
	address string
	down    atomic.Bool
	open    sync.Map
}

func (c *Cluster) startFrontend() *Frontend {
	listener := expect.Must(net.Listen("tcp", "127.0.0.1:0"))
	f := &Frontend{cluster: c, address: listener.Addr().String()}
	c.t.Cleanup(func() {
		_ = listener.Close()
		f.Stop()
	})
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			go f.serve(client)
		}
	}()
	return f
}

// Resume takes connections again.
func (f *Frontend) Resume() { f.down.Store(false) }

// Stop cuts the open connections, and takes no new ones.
func (f *Frontend) Stop() {
	f.down.Store(true)
	for client := range f.open.Range {
		_ = client.(net.Conn).Close()
	}
}

func readPacket(from io.Reader) (sequence byte, payload []byte, err error) {
	var header [4]byte
	if _, err := io.ReadFull(from, header[:]); err != nil {
		return 0, nil, err
	}
	payload = make([]byte, binary.LittleEndian.Uint32(header[:])&0xffffff)
	_, err = io.ReadFull(from, payload)
	return header[3], payload, err
}

func writePacket(to io.Writer, sequence byte, payload []byte) {
	header := binary.LittleEndian.AppendUint32(nil, uint32(len(payload))|uint32(sequence)<<24)
	_, _ = to.Write(append(header, payload...))
}

func (f *Frontend) serve(client net.Conn) {
	defer client.Close()
	f.open.Store(client, true)
	server, err := net.Dial("tcp", f.cluster.server.Address)
	if err != nil {
		return
	}
	defer server.Close()
	_, greeting, err := readPacket(server)
	if err != nil || f.down.Load() {
		return
	}
	id := binary.LittleEndian.Uint32(greeting[bytes.IndexByte(greeting, 0)+1:])
	writePacket(client, 0, greeting)
	go func() { _, _ = io.Copy(client, server) }()
	const comQuery = 3
	for sequence, payload, err := readPacket(client); err == nil; sequence, payload, err = readPacket(client) {
		if sequence == 0 && payload[0] == comQuery {
			payload = append(payload[:1:1], f.cluster.reword(string(payload[1:]), id)...)
		}
		writePacket(server, sequence, payload)
	}
}

var (
	traceID      = regexp.MustCompile(`^SET query_timeout = \d+, session_context = 'trace_id:(\w+)'`)
	distribution = regexp.MustCompile(` DUPLICATE KEY.*`)
	renaming     = regexp.MustCompile("^(ALTER TABLE (`\\w+`).* RENAME )")
	// MariaDB needs indexes to join in good time.
	wholeNumbers = regexp.MustCompile(`(c\d+) \w*INT NULL`)
	columnTypes  = strings.NewReplacer(" STRING ", " VARCHAR(250) ", " LARGEINT ", " DECIMAL(39,0) ")
	castTypes    = strings.NewReplacer("TRY_CAST(", "CAST(", " AS STRING)", " AS CHAR)",
		" AS LARGEINT)", " AS DECIMAL(39,0))",
		" AS BIGINT)", " AS SIGNED)", " AS SMALLINT)", " AS SIGNED)",
		" AS TINYINT)", " AS SIGNED)", " AS BOOLEAN)", " AS SIGNED)")
)

// reword gives MariaDB's statement for one of Doris's, which came on the connection with that id.
func (c *Cluster) reword(statement string, connection uint32) string {
	switch trace := traceID.FindStringSubmatch(statement); {
	case trace != nil:
		c.connections.Store(`KILL QUERY "`+trace[1]+`"`, connection)
		return "DO 0"
	case strings.HasPrefix(statement, "KILL"):
		id, _ := c.connections.Load(statement)
		c.Kills.Add(1)
		return fmt.Sprint("KILL QUERY ", id)
	case statement == "SHOW BACKENDS":
		host, port, _ := net.SplitHostPort(c.backend.Listener.Addr().String())
		return fmt.Sprintf("SELECT '%s' AS Host, %s AS HttpPort", host, port)
	case statement == "SHOW GRANTS":
		grants := fmt.Sprintf("internal.%s_old: Drop_priv; internal.%[1]s: %s", c.Options.Database, *c.Granted.Load())
		return "SELECT NULL AS GlobalPrivs, '" + grants + "' AS DatabasePrivs"
	case strings.HasPrefix(statement, "CREATE TABLE"):
		plain := distribution.ReplaceAllString(statement, "")
		return columnTypes.Replace(wholeNumbers.ReplaceAllString(plain, "$0, KEY ($1)"))
	case strings.HasPrefix(statement, "ALTER TABLE"):
		return renaming.ReplaceAllString(statement, "$1$2.")
	}
	if instead := c.Instead.Swap(nil); instead != nil {
		return *instead
	}
	return castTypes.Replace(statement)
}
