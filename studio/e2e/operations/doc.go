// Package operations tests backups, faults, retention, telemetry and installation.
package operations
