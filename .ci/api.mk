# The API is a promise: no change may break a client of the last release. After a release: `make freeze-api`.
RELEASED_API := proto/released.binpb

.PHONY: check-breaking freeze-api
CHECKS += check-breaking
check-breaking: $(TOOLS)/buf
	buf breaking --against $(RELEASED_API)

freeze-api: $(TOOLS)/buf
	buf build --exclude-source-info --output $(RELEASED_API)
