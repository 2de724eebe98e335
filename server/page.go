package server

import (
	"cmp"
	"fmt"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

const (
	defaultPageSize = 100
	maxPageSize     = 1000
)

// pageOf returns the items whose keys come after the token. Keys must rise along the list.
func pageOf[T any](items []T, size int32, token string, key func(position int, item T) string) (page []T, next string, err error) {
	if size < 0 {
		return nil, "", status.Error(codes.InvalidArgument, "page_size is negative; give a positive one, or none")
	}
	most, last := int(min(cmp.Or(size, defaultPageSize), maxPageSize)), ""
	for position, item := range items {
		if key(position, item) <= token {
			continue
		}
		if len(page) == most {
			return page, last, nil
		}
		page, last = append(page, item), key(position, item)
	}
	return page, "", nil
}

func numberKey(n int64) string { return fmt.Sprintf("%019d", n) }

func positionKey[T any](position int, _ T) string { return numberKey(int64(position)) }
