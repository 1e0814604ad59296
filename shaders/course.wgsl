// A course: a link's direction, and the logarithms of its travel time and of the rise that it keeps, in one word.

fn course(heading: u32, log_time: i32, log_grade: i32) -> i32 {
    return i32(heading) | (clamp(log_time, 0, MOST_LOG) << TIME_SHIFT) | (clamp(log_grade, 0, MOST_GRADE) << GRADE_SHIFT);
}

fn course_time(word: i32) -> i32 {
    return (word >> TIME_SHIFT) & LOG_MASK;
}

fn course_grade(word: i32) -> i32 {
    return (word >> GRADE_SHIFT) & LOG_MASK;
}

fn kept_rise(word: i32) -> i32 {
    return exp_two(course_grade(word)) - 1;
}

// The logarithm of a link's length, in cells.
fn log_length(heading: u32) -> i32 {
    return select(DOUBLING / 2, 0, heading < FIRST_DIAGONAL);
}
