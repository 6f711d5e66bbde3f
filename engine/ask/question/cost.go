package question

// A reading's cost is the sum of these. The cheapest wins, unless another that differs is within the margin.
const (
	margin = 0.5
	// valueMargin is wider, since nothing but the links tells which column a value is meant of.
	valueMargin = 0.8

	// costSpan makes a long name win over its words.
	costSpan = 0.15
	// costPiece is for a word of a longer name that is read by itself.
	costPiece   = 0.4
	costUnknown = 20

	// The ways in which words can differ from a name.
	costReordered   = 0.2
	costInflected   = 0.4
	costTableWord   = 0.2
	costTitleWord   = 0.3
	costGenericWord = 0.8
	costOtherWord   = 1.4
	costAbbreviated = 0.8
	costMisspelt    = 1.5
	costQuality     = 0.9
	// costLessLikely is added for a column that is a quality's second choice, or whose name says more than it.
	costLessLikely = 0.7
	// costColumn lets a metric win over a column of its name, and a thing over its key.
	costColumn = 0.6
	costView   = 1.5

	costGrainWord = 1.2
	// costSmallWord is for taking a word that has a meaning in the data for one that has none.
	costSmallWord = 2.5
	// costOddValue is for a value that is spelled as a small word, a number or a name.
	costOddValue   = 3
	costManyValues = 0.3
	costNoTitle    = 0.3

	// costLink is for each further table that a reading needs.
	costLink = 0.6
	// costToMany is added for one that has many rows for each of those before it.
	costToMany = 0.3
	// costElsewhere is for a column that is not of the thing that it stands by.
	costElsewhere = 1.0
	// costUnusual is for a way of speaking that is understood, but seldom meant.
	costUnusual = 1.5
)
