// Package studio tests the web pages of the real binary, in Chromium and over plain HTTP.
package studio
