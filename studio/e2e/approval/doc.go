// Package approval tests artifacts, models and catalog drafts, each as one whole job through the real binary.
package approval
