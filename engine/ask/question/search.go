package question

import "github.com/otflash/flash/engine/ask/keyword"

// orAsSearch reads a part that is no question as a search, if it is one in every word, as a formula in brackets is.
// What was understood and refused stays refused: a search would answer something else.
func (r *Reader) orAsSearch(part Part) Part {
	if len(part.Readings) > 0 || part.isRefused || !r.keywords.IsTerse(part.Text) {
		return part
	}
	reading, err := r.keywords.Read(part.Text, r.choices)
	isBareGroup := len(reading.Query.Measures) == 0 && r.glue[r.read(part.Text).words[0].folded+" "].has(glueGroup)
	if err != nil || isBareGroup { // "by month" follows up a question that had no answer
		return part
	}
	return Part{Text: part.Text, Readings: []Reading{{Reading: reading}}}
}

// FromKeywords is the Question of a language that has only keywords. It gives no figure from half a question either.
func FromKeywords(split keyword.Question) Question {
	q := Question{Documents: split.Documents, Unread: split.Unused}
	for _, part := range split.Parts {
		own := Part{Text: part.Text, Unread: split.Unused, Err: part.Err, Compares: split.Compares}
		if own.Err == nil && len(own.Unread) == 0 {
			own.Readings = []Reading{{Reading: part.Reading}}
		}
		q.Parts = append(q.Parts, own)
	}
	return q
}
