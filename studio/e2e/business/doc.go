// Package business tests business systems through the real binary.
package business
