//! Puts a table's rows in order once all are read, and does what needs all of them.

use super::geography;
use super::reader::Reader;
use crate::error::{Error, Result};
use crate::input::Place;
use crate::scene::MAX_FRAMES;
use crate::scene::catalogue::Catalogue;
use crate::scene::period::Period;
use crate::scene::rows::{Row, Rows, Times};
use glam::DVec2;
use rayon::prelude::*;

impl Reader<'_> {
    /// Sorts the rows by individual, frame or time, and `order`. No two that are left are alike in all three.
    pub fn finish<T: Send + Copy>(
        &mut self,
        mut all: Vec<Row<T>>,
        order: impl Fn(&T) -> u32 + Sync,
        catalogue: &mut Catalogue,
    ) -> Result<Rows<T>> {
        self.project(&mut all)?;
        let in_frames = !self.clock.is_uneven() && self.sort_by_frame(&mut all, &order)?;
        let ((first, frames), times) = match in_frames {
            true => (self.count_frames(&mut all)?, None),
            false => ((0, 0), Some(self.sort_by_time(&mut all, &order)?)),
        };
        let file = self.file_name();
        let counted = |count: usize, what: &str| {
            let things =
                if self.layout.parts.is_empty() { ["row", "rows"] } else { ["keypoint", "keypoints"] };
            (count > 0).then(|| format!("{file}: skipped {count} {} {what}", things[usize::from(count > 1)]))
        };
        let dropped = if self.layout.parts.is_empty() {
            "marked as hidden, or in no track"
        } else {
            "under `min_likelihood`"
        };
        let empty = (all.is_empty() && self.missed + self.dropped == 0)
            .then(|| format!("{file} has no rows below its header"));
        let remarks = [
            counted(self.missed, "with no position, as a missed fix"),
            counted(self.dropped, dropped),
            empty,
        ];
        self.remarks.extend(remarks.into_iter().flatten());
        let size = self.entry.given_numbers("wrap")?.unwrap_or_default();
        let period = Period::unwrap(&mut all, size.into(), self.entry.point("at")?.truncate());
        let starts =
            (0..all.len()).filter(|&n| n == 0 || all[n].name != all[n - 1].name).chain([all.len()]).collect();
        let tints = self.tints.materials(&self.entry, catalogue, &mut self.remarks)?;
        Ok(Rows { starts, all, first, frames, numbering: self.clock.numbering(), times, period, tints })
    }

    fn project<T: Send>(&mut self, all: &mut [Row<T>]) -> Result<()> {
        let Some(shift) = self.pending_shift().filter(|_| !all.is_empty()) else { return Ok(()) };
        let origin = match self.entry.given_numbers("origin")? {
            Some([_, lat]) if lat.abs() > 90.0 => {
                return Err(self
                    .entry
                    .about("origin")
                    .error("a latitude is from -90 to 90: the longitude comes first"));
            }
            Some(origin) => DVec2::from(origin),
            None => geography::middle(all.iter().map(|row| row.at.truncate())),
        };
        let metres = geography::projection(origin);
        all.par_iter_mut().for_each(|row| row.at = metres(row.at.truncate()).extend(row.at.z) + shift);
        Ok(())
    }

    fn given_twice(&self, (second, first): (Place, Place)) -> Error {
        let keys = ["frame", "time", "name", "joint"].into_iter().filter(|key| self.column(key).is_some());
        let advice = if self.name.is_none() { ": tell individuals apart with a `name` column" } else { "" };
        let (csv, same) = (&self.layout.csv, keys.collect::<Vec<_>>().join(" and "));
        csv.error(
            second,
            None,
            format!("row {} has the same {same}{advice}", csv.quote(first).source.first_line),
        )
    }

    /// Returns false if two rows of different times would fall in one frame.
    fn sort_by_frame<T: Send>(
        &self,
        all: &mut [Row<T>],
        order: &(impl Fn(&T) -> u32 + Sync),
    ) -> Result<bool> {
        let clock = &self.clock;
        let key = |row: &Row<T>| (row.name, clock.frame(row.frame), order(&row.own));
        all.par_sort_unstable_by_key(|row| (key(row), row.place));
        let twins = || all.windows(2).filter(|pair| key(&pair[0]) == key(&pair[1]));
        let same = twins().filter(|pair| !clock.tells_apart(pair[0].frame, pair[1].frame));
        match same.map(|pair| (pair[1].place, pair[0].place)).min() {
            Some(places) => Err(self.given_twice(places)),
            None => Ok(twins().next().is_none()),
        }
    }

    /// Counts the rows' frames from the least. Returns the number that the file gives that, and how many it spans.
    fn count_frames<T>(&mut self, all: &mut [Row<T>]) -> Result<(i64, u32)> {
        let frames = || all.iter().map(|row| (self.clock.frame(row.frame), row.place));
        let ((first, _), (last, place)) =
            (frames().min().unwrap_or_default(), frames().max().unwrap_or_default());
        if last - first >= MAX_FRAMES as i32 {
            let message = format!("this makes the film longer than {MAX_FRAMES} frames");
            return Err(self.layout.csv.error(place, self.column("frame"), message));
        }
        let mut seen = vec![false; (last - first + 1) as usize];
        for row in all.iter_mut() {
            row.frame = self.clock.frame(row.frame) - first;
            seen[row.frame as usize] = true;
        }
        let (file, empty) = (self.file_name(), seen.iter().filter(|&&seen| !seen).count());
        if empty > 0 && !all.is_empty() {
            let advice = "if frames count in steps, give `frame_step`";
            self.remarks.push(format!("{file}: {empty} of its {} frames have no rows; {advice}", seen.len()));
        }
        Ok((self.clock.number(first.into()), seen.len() as u32))
    }

    /// A logger may write one moment twice, and a footstep starts where the last one ended. The first row is kept.
    fn sort_by_time<T: Send>(
        &mut self,
        all: &mut Vec<Row<T>>,
        order: &(impl Fn(&T) -> u32 + Sync),
    ) -> Result<Times> {
        let (times, key) = (self.clock.rank(all), |row: &Row<T>| (row.name, row.frame, order(&row.own)));
        all.par_sort_unstable_by_key(|row| (key(row), row.place));
        let at_odds =
            || all.windows(2).filter(|pair| key(&pair[0]) == key(&pair[1]) && pair[0].at != pair[1].at);
        if let Some(places) = at_odds().map(|pair| (pair[1].place, pair[0].place)).min() {
            // So many cannot be slips of a logger.
            if self.name.is_none() && 4 * at_odds().count() > all.len() {
                return Err(self.given_twice(places));
            }
            let message = format!(
                "skipped, as an earlier row has this individual elsewhere at this time ({} such rows)",
                at_odds().count()
            );
            self.remarks.push(self.layout.csv.error(places.0, None, message).to_string());
        }
        all.dedup_by_key(|row| key(row));
        if self.column("frame").is_some() && self.layout.rate.is_none() {
            self.remarks.push(format!(
                "{}: not all rows fall on a `frame_step`, so frames are interpolated",
                self.file_name()
            ));
        }
        Ok(times)
    }
}
