// Package manual holds the binary to the OT Flash manual: its tools, its examples and its rules on discovery.
package manual
