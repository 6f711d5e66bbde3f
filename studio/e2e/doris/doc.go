// Package doris tests the Doris backend through the real binary: on a real cluster where
// FLASH_TEST_DORIS_DSN names one, and always on MariaDB behind a stand-in for what only Doris has.
package doris
