package database

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"net"
	"net/url"
	"os"
	"strings"

	"github.com/go-sql-driver/mysql"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/load/source"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/store/catalog"
)

type tlsMode int

const (
	tlsPreferred tlsMode = iota + 1
	tlsOff
	tlsUnchecked
	// tlsSigned checks who signed the certificate, and tlsNamed its host name too.
	tlsSigned
	tlsNamed
)

// tlsModes has the words of MySQL's ssl-mode, PostgreSQL's sslmode and the Go driver's tls, without their marks.
var tlsModes = map[string]tlsMode{
	"preferred": tlsPreferred, "prefer": tlsPreferred,
	"disabled": tlsOff, "disable": tlsOff, "false": tlsOff,
	"required": tlsUnchecked, "require": tlsUnchecked, "skipverify": tlsUnchecked,
	"verifyca":       tlsSigned,
	"verifyidentity": tlsNamed, "verifyfull": tlsNamed, "true": tlsNamed,
}

var withoutMarks = strings.NewReplacer("-", "", "_", "").Replace

// mySQLConfig refuses a parameter that it does not know, which may be a demand for TLS in other words.
func mySQLConfig(root string, c catalog.Connection) (*mysql.Config, error) {
	address, err := url.Parse(c.URL)
	if err != nil {
		return nil, err
	}
	config := mysql.NewConfig()
	config.User, config.DBName = address.User.Username(), strings.Trim(address.Path, "/")
	host := cmp.Or(address.Hostname(), "localhost")
	config.Net, config.Addr = "tcp", net.JoinHostPort(host, cmp.Or(address.Port(), "3306"))
	var mode tlsMode
	var authority string
	for name, values := range address.Query() {
		switch withoutMarks(strings.ToLower(name)) {
		case "sslmode", "tls":
			mode = tlsModes[withoutMarks(strings.ToLower(values[0]))]
			if mode == 0 {
				return nil, message.Error(engine.CodeInvalidArgument, "connection/unknown_tls_mode", values[0])
			}
		case "sslca", "sslrootcert":
			authority = source.Resolve(root, values[0])
		case "socket":
			config.Net, config.Addr = "unix", values[0]
		case "charset": // the session always speaks UTF-8
		default:
			return nil, message.Error(engine.CodeInvalidArgument, "connection/unknown_parameter", name)
		}
	}
	if mode == 0 && authority != "" {
		mode = tlsSigned
	}
	mode = cmp.Or(mode, tlsPreferred)
	config.AllowFallbackToPlaintext = mode == tlsPreferred
	config.TLS, err = tlsConfig(mode, host, authority)
	return config, err
}

func tlsConfig(mode tlsMode, host, authority string) (*tls.Config, error) {
	if mode == tlsOff {
		return nil, nil
	}
	config := &tls.Config{ServerName: host, InsecureSkipVerify: mode != tlsNamed}
	if authority != "" {
		pem, err := os.ReadFile(authority)
		if err != nil {
			return nil, err
		}
		config.RootCAs = x509.NewCertPool()
		config.RootCAs.AppendCertsFromPEM(pem)
	}
	if mode == tlsSigned {
		config.VerifyConnection = func(state tls.ConnectionState) error {
			options := x509.VerifyOptions{Roots: config.RootCAs, Intermediates: x509.NewCertPool()}
			for _, certificate := range state.PeerCertificates[1:] {
				options.Intermediates.AddCert(certificate)
			}
			_, err := state.PeerCertificates[0].Verify(options)
			return err
		}
	}
	return config, nil
}
