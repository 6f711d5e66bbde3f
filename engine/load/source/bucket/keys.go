package bucket

import (
	"cmp"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/minio/minio-go/v7/pkg/credentials"

	"github.com/otflash/flash/store/catalog"
)

// roleTimeout bounds the question to the host for its role, which goes unanswered outside AWS.
const roleTimeout = 2 * time.Second

// findKeys looks where the AWS tools do, and in their order: the variables, the profile, and the role of the container
// or the host. The variables are those of the shell that asked for the copy. Without keys, requests are anonymous.
func findKeys(c catalog.Connection, env map[string]string) *credentials.Credentials {
	home, _ := os.UserHomeDir() // without one, no file is found
	profile := cmp.Or(c.Profile, env["AWS_PROFILE"], "default")
	configured := "profile " + profile
	if profile == "default" {
		configured = profile
	}
	chain := []credentials.Provider{
		&credentials.Static{Value: credentials.Value{
			AccessKeyID: env["AWS_ACCESS_KEY_ID"], SecretAccessKey: env["AWS_SECRET_ACCESS_KEY"],
			SessionToken: env["AWS_SESSION_TOKEN"], SignerType: credentials.SignatureV4,
		}},
		&credentials.FileAWSCredentials{
			Filename: cmp.Or(env["AWS_SHARED_CREDENTIALS_FILE"], filepath.Join(home, ".aws", "credentials")),
			Profile:  profile,
		},
		&credentials.FileAWSCredentials{
			Filename: cmp.Or(env["AWS_CONFIG_FILE"], filepath.Join(home, ".aws", "config")), Profile: configured,
		},
	}
	// A role's keys are good only at AWS, and must not be shown to another store.
	isAWS := c.Endpoint == "" || strings.HasSuffix(strings.TrimSuffix(c.Endpoint, "/"), ".amazonaws.com")
	if isAWS && !strings.EqualFold(env["AWS_EC2_METADATA_DISABLED"], "true") {
		chain = append(chain, &credentials.IAM{Client: &http.Client{Timeout: roleTimeout}})
	}
	return credentials.NewChainCredentials(chain)
}
