// Package files tests importing files as people save them.
package files
