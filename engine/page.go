package engine

import "cmp"

// The sizes of a page of a list.
const (
	DefaultPageSize = 50
	MaxPageSize     = 100
)

// Paging asks for one page of a list. Zero values mean the first page and the default size.
type Paging struct {
	Page     int `json:"page,omitzero" min:"1" max:"1000000"`
	PageSize int `json:"pageSize,omitzero" min:"1" max:"100"`
}

// A List is one page of items.
type List[T any] struct {
	Items   []T  `json:"items"`
	Total   int  `json:"total"`
	HasMore bool `json:"hasMore"`
}

// Paginate cuts the requested page out of items.
func Paginate[T any](items []T, paging Paging) List[T] {
	size := min(max(cmp.Or(paging.PageSize, DefaultPageSize), 1), MaxPageSize)
	start := min(min(max(paging.Page-1, 0), len(items))*size, len(items))
	end := min(start+size, len(items))
	return List[T]{Items: append([]T{}, items[start:end]...), Total: len(items), HasMore: end < len(items)}
}
