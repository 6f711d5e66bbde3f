package engine

// MaxReasonChars bounds the reason that a person gives for a decision.
const MaxReasonChars = 1000
