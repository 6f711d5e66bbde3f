package ingest

import (
	"context"
	"math"
	"net"
	"net/netip"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/load/source"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/store/catalog"
)

// TLSModes lists the values of Login.TLS, the strictest first. Both kinds of server take these words.
var TLSModes = []string{"verify-full", "require", "prefer"}

// A Login is a database server as an admin gives it in the browser. An admin need not be the server's operator,
// so unlike a ConnectRequest it has no way to name a file, a socket or a variable.
type Login struct {
	Driver catalog.Driver
	// Port is empty for the driver's usual one.
	Host, Port     string
	Database, User string
	Secret         source.Secret
	TLS            string

	Ontology, Refresh         string
	Tables, Schemas, LeaveOut []string
}

var hostName = regexp.MustCompile(`^[A-Za-z0-9_][A-Za-z0-9_.-]*$`)

// ConnectByLogin declares a database that is new to its ontology, and copies it. The password stays in memory.
func (s *Service) ConnectByLogin(ctx context.Context, login Login) (Report, error) {
	address, err := login.address()
	if err != nil {
		return Report{}, err
	}
	return s.Connect(ctx, ConnectRequest{
		Connection: catalog.Connection{
			URL: address, PasswordEnv: passwordVariable(address), Refresh: login.Refresh, LeaveOut: login.LeaveOut,
		},
		Secret: login.Secret, Ontology: login.Ontology, Tables: login.Tables, Schemas: login.Schemas, mustBeNew: true,
	}, engine.Silent)
}

func (l Login) address() (string, error) {
	// The host is not quoted, since a whole URL with its password may have been pasted there.
	ip, notIP := netip.ParseAddr(l.Host)
	if notIP != nil && !hostName.MatchString(l.Host) || ip.Zone() != "" {
		return "", message.Error(engine.CodeInvalidArgument, "editing/bad_host")
	}
	port, notPort := strconv.Atoi(l.Port)
	hasPort := notPort == nil && port > 0 && port <= math.MaxUint16
	isServer := l.Driver == catalog.Postgres || l.Driver == catalog.MySQL
	// Without a password of its own, a driver would send one that it finds on this machine.
	isFilled := l.Database != "" && l.User != "" && l.Secret.Password != "" && slices.Contains(TLSModes, l.TLS)
	if !isServer || !isFilled || l.Port != "" && !hasPort {
		return "", message.Error(engine.CodeInvalidArgument, "editing/login_incomplete")
	}
	if !hasPort {
		port = usualPorts[l.Driver]
	}
	address := url.URL{
		Scheme: string(l.Driver), User: url.User(l.User), Host: net.JoinHostPort(l.Host, strconv.Itoa(port)),
		Path: "/" + l.Database, RawQuery: "sslmode=" + l.TLS,
	}
	return address.String(), nil
}

var usualPorts = map[catalog.Driver]int{catalog.Postgres: 5432, catalog.MySQL: 3306}

// passwordVariable names the variable in which an operator can give a Login's password for good. The name follows
// from the address, so no Login is ever sent the password of another, nor a driver's default.
func passwordVariable(address string) string {
	const digits = 20
	return "FLASH_PASSWORD_" + strings.ToUpper(engine.SHA256([]byte(address))[:digits])
}
