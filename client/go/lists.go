package randen

import "context"

// Shuffle puts items in a random order, in place. Only their number goes to the daemon. On an
// error they stay as they were.
func Shuffle[S ~[]E, E any](ctx context.Context, from Drawer, items S) error {
	draw := from.take()
	if draw.offset != 0 {
		return invalid("Shuffle needs the whole order, so it can't follow Skip")
	}
	order, err := draw.Perm(ctx, len(items))
	if err != nil {
		return err
	}
	copy(items, pick(items, order))
	return nil
}

// Sample returns count of the items, each at most once, in the order drawn.
func Sample[S ~[]E, E any](ctx context.Context, from Drawer, items S, count int) (S, error) {
	indices, err := from.Sample(ctx, uint64(len(items)), count)
	return pick(items, indices), err
}

// Choices returns count of the items, which may repeat.
func Choices[S ~[]E, E any](ctx context.Context, from Drawer, items S, count int) (S, error) {
	indices, err := from.Choices(ctx, uint64(len(items)), count)
	return pick(items, indices), err
}

// WeightedSample returns count of the items, each at most once, and each drawn in proportion to
// the weight that remains.
func WeightedSample[S ~[]E, E any](ctx context.Context, from Drawer, items S, weights []float64,
	count int) (S, error) {
	return pickWeighted(ctx, from.WeightedSample, items, weights, count)
}

// WeightedChoices returns count of the items, in proportion to their weights. They may repeat.
func WeightedChoices[S ~[]E, E any](ctx context.Context, from Drawer, items S, weights []float64,
	count int) (S, error) {
	return pickWeighted(ctx, from.WeightedChoices, items, weights, count)
}

func pickWeighted[S ~[]E, E any](ctx context.Context,
	draw func(context.Context, []float64, int) ([]int, error),
	items S, weights []float64, count int) (S, error) {
	if len(weights) != len(items) {
		return nil, invalid("there are %d weights for %d items", len(weights), len(items))
	}
	indices, err := draw(ctx, weights, count)
	return pick(items, indices), err
}

func pick[S ~[]E, E any, I int | uint64](items S, indices []I) S {
	return mapped(indices, func(index I) E { return items[index] })
}

// mapped gives nil for nil, such as the result of a call that failed.
func mapped[T, U any](values []T, convert func(T) U) []U {
	if values == nil {
		return nil
	}
	all := make([]U, len(values))
	for i, value := range values {
		all[i] = convert(value)
	}
	return all
}
