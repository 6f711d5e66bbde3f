package store

import "bytes"

// Page returns, in key order, up to limit of the records under prefix, after skipping some without decoding them.
func (b Bucket[T]) Page(tx *Tx, prefix string, skip, limit int) (records []T, err error) {
	bucket := tx.bolt.Bucket(b.name)
	if bucket == nil {
		return nil, nil
	}
	cursor, start := bucket.Cursor(), []byte(prefix)
	for key, data := cursor.Seek(start); key != nil && bytes.HasPrefix(key, start) && len(records) < limit; key, data = cursor.Next() {
		if skip--; skip >= 0 {
			continue
		}
		record, err := b.decode(key, data)
		if err != nil {
			return nil, err
		}
		records = append(records, record)
	}
	return records, nil
}
