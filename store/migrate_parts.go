package store

import "encoding/json"

// A rawRecord lets a migration change a record without the types of a later build.
type rawRecord map[string]json.RawMessage

// filesToParts leads from format 1 to format 2: the one file of each table version becomes its only part.
func filesToParts(tx *Tx) error {
	err := rewriteEach(tx, "tables", func(table rawRecord) (err error) {
		var current rawRecord
		if err := json.Unmarshal(table["current"], &current); err != nil {
			return err
		}
		if err := fileToPart(current); err != nil {
			return err
		}
		table["current"], err = json.Marshal(current)
		return err
	})
	if err != nil {
		return err
	}
	return rewriteEach(tx, "retired_versions", fileToPart)
}

func fileToPart(version rawRecord) (err error) {
	if file := version["file"]; len(file) > len(`""`) {
		version["parts"], err = json.Marshal([]rawRecord{{"file": file, "rows": version["rows"]}})
	}
	delete(version, "file")
	return err
}

func rewriteEach(tx *Tx, name string, change func(rawRecord) error) error {
	bucket := Bucket[rawRecord]{name: []byte(name)}
	changed := map[string]rawRecord{}
	err := bucket.Each(tx, "", func(key string, record rawRecord) error {
		changed[key] = record
		return change(record)
	})
	for key, record := range changed {
		if err == nil {
			err = bucket.Put(tx, key, record)
		}
	}
	return err
}
