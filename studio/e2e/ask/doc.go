// Package ask tests keyword search, analyses, reports and their App through the real binary.
package ask
