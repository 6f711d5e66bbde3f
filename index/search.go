package index

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"

	bleve "github.com/blevesearch/bleve_index_api"
)

// The parameters of BM25, and the weights of two query words that stand together or near each other.
const (
	saturation    = 1.5
	lengthPenalty = 0.75
	phraseWeight  = 0.2
	nearWeight    = 0.1
	nearWindow    = 8
)

// reranked is how many of the best entries, at least, are scored for phrases.
const reranked = 50

// A Query asks for the best entries of some groups. Its text has no syntax.
type Query struct {
	Text   string
	Groups []string
	Limit  int
	// AllWords leaves out the entries that lack one of the words.
	AllWords bool
	// Among, unless it is empty, holds the ids of the only entries to consider.
	Among []string
}

// A Hit is an entry with its score.
type Hit struct {
	ID    string
	Score float64
}

// A search is one query over the partitions that it may see. No figure in it depends on any other partition.
type search struct {
	languages map[partition]*language
	// language is the query's own, or nil if there is nothing to search.
	language   *language
	entries    float64
	meanLength float64
	words      []queryWord
}

type queryWord struct {
	text     string
	holders  float64
	rarity   float64
	postings [][]posting
}

// Search ranks the entries of the query's groups.
//
//  1. Add up the statistics of those groups alone, and drop the query's stop words.
//  2. Fetch each word's postings, stemmed as each partition's language stems it.
//  3. Score every entry by BM25.
//  4. Take the best, and add to their scores where neighbouring words of the query stand together or near each other.
func (x *Index) Search(ctx context.Context, query Query) (hits []Hit, err error) {
	s := x.prepare(query)
	err = x.read(func(reader bleve.IndexReader) error {
		if err := s.fetch(ctx, x.postingsOf(reader)); err != nil {
			return err
		}
		scores, err := keep(reader, s.score(query.AllWords), query.Among)
		if err != nil {
			return err
		}
		hits, err = best(reader, scores, max(query.Limit, reranked))
		if err != nil {
			return err
		}
		return s.rerank(reader, hits)
	})
	slices.SortFunc(hits, byScore)
	return hits[:min(len(hits), query.Limit)], err
}

func byScore(a, b Hit) int { return cmp.Or(cmp.Compare(b.Score, a.Score), strings.Compare(a.ID, b.ID)) }

func (x *Index) prepare(query Query) *search {
	s := &search{languages: map[partition]*language{}}
	var spoken []*language
	size := map[*language]int{}
	length := 0
	for _, l := range languages() {
		for _, group := range query.Groups {
			if p := partitionOf(group, l); x.summary.Totals[p].Entries > 0 && s.languages[p] == nil {
				s.languages[p] = l
				size[l] += x.summary.Totals[p].Entries
				length += x.summary.Totals[p].Terms
			}
		}
		if size[l] > 0 {
			spoken = append(spoken, l)
			s.entries = s.entries + float64(size[l])
		}
	}
	if len(spoken) == 0 {
		return s
	}
	s.meanLength = float64(length) / s.entries
	slices.SortStableFunc(spoken, func(a, b *language) int { return size[b] - size[a] })
	words := splitWords(query.Text)
	s.language = likeliest(spoken, words)
	for _, word := range s.language.contentWords(words) {
		s.words = append(s.words, queryWord{text: word})
	}
	return s
}

func (s *search) fetch(ctx context.Context, cache *postingsCache) error {
	known := stems{}
	for i := range s.words {
		word, holders := &s.words[i], 0.0
		for p, l := range s.languages {
			postings, err := cache.get(ctx, string(p)+known.of(l, word.text))
			if err != nil {
				return err
			}
			if len(postings) > 0 {
				word.postings = append(word.postings, postings)
				holders = holders + float64(len(postings))
			}
		}
		word.holders = holders
		word.rarity = math.Log(1 + (s.entries-holders+0.5)/(holders+0.5))
	}
	return ctx.Err()
}

// weigh is BM25's weight for a term that occurs so often in an entry of that length.
func (s *search) weigh(count, length float64) float64 {
	damping := count + saturation*(1-lengthPenalty) + length*(saturation*lengthPenalty/s.meanLength)
	return count * (saturation + 1) / damping
}

// score returns each entry's BM25 score by its number.
func (s *search) score(allWords bool) []float32 {
	size := 0
	for _, word := range s.words {
		for _, postings := range word.postings {
			size = max(size, int(postings[len(postings)-1].entry)+1)
		}
	}
	scores := make([]float32, size)
	matched := make([]uint16, size)
	for _, word := range s.words {
		for _, postings := range word.postings {
			for _, p := range postings {
				scores[p.entry] += float32(word.rarity * s.weigh(float64(p.count), float64(p.length)))
				matched[p.entry]++
			}
		}
	}
	for entry, count := range matched {
		if allWords && int(count) < len(s.words) {
			scores[entry] = 0
		}
	}
	return scores
}

// keep sets to zero the scores of all entries but those with the ids. Without ids it keeps them all.
func keep(reader bleve.IndexReader, scores []float32, ids []string) ([]float32, error) {
	if len(ids) == 0 {
		return scores, nil
	}
	kept := make([]float32, len(scores))
	for _, id := range ids {
		number, err := reader.InternalID(id)
		if err != nil {
			return nil, err
		}
		if number != nil && number.Value() < uint64(len(scores)) {
			kept[number.Value()] = scores[number.Value()]
		}
	}
	return kept, nil
}

// best returns the highest scores. Ties go by id, since an entry's number depends on what else the index holds.
func best(reader bleve.IndexReader, scores []float32, limit int) ([]Hit, error) {
	// top holds the best scores so far, negated so that they ascend. floor is the least that is still among them.
	top := make([]float32, 0, limit+1)
	floor := float32(math.SmallestNonzeroFloat32)
	for _, score := range scores {
		if score > floor {
			at, _ := slices.BinarySearch(top, -score)
			top = slices.Insert(top, at, -score)
			if len(top) >= limit {
				top, floor = top[:limit], -top[limit-1]
			}
		}
	}
	var hits []Hit
	for entry, score := range scores {
		if score >= floor {
			id, err := reader.ExternalID(bleve.NewIndexInternalID(nil, uint64(entry)))
			if err != nil {
				return nil, err
			}
			hits = append(hits, Hit{ID: id, Score: float64(score)})
		}
	}
	slices.SortFunc(hits, byScore)
	return hits[:min(len(hits), limit)], nil
}

func (s *search) rerank(reader bleve.IndexReader, hits []Hit) error {
	if len(s.words) < 2 {
		return nil
	}
	known := stems{}
	for i, hit := range hits {
		t, err := readTrace(reader, hit.ID)
		if err != nil {
			return err
		}
		var before []int
		for j, word := range s.words {
			places := placesOf(hashOf(known.of(s.languages[t.partition], word.text)), t.order)
			if together, near := countPairs(before, places); near > 0 {
				length := float64(t.terms)
				rarity := min(word.rarity, s.words[j-1].rarity)
				hits[i].Score += rarity * (phraseWeight*s.weigh(together, length) + nearWeight*s.weigh(near, length))
			}
			before = places
		}
	}
	return nil
}

func placesOf(hash uint32, order []uint32) (places []int) {
	for at, other := range order {
		if other == hash {
			places = append(places, at)
		}
	}
	return places
}

// countPairs counts the places of a second word that directly follow a first, and those within nearWindow of one.
func countPairs(first, second []int) (together, near float64) {
	for _, at := range second {
		next, same := slices.BinarySearch(first, at)
		if next > 0 && first[next-1] == at-1 {
			together++
		}
		nearBefore := next > 0 && at-first[next-1] <= nearWindow
		nearAfter := next < len(first) && first[next]-at <= nearWindow
		if !same && (nearBefore || nearAfter) {
			near++
		}
	}
	return together, near
}
