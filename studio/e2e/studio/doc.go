// Package studio tests the web pages, in Chromium and over plain HTTP.
package studio
