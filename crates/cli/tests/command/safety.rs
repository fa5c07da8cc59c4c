//! Outputs when a run is refused, interrupted, doubled or too large.

use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use crate::{Folder, SCENE};

impl Folder {
    fn start(&self, arguments: &str) -> Child {
        let mut command = Command::new(env!("CARGO_BIN_EXE_flexure"));
        command.args(arguments.split(' ')).current_dir(self.0.path()).stdout(Stdio::null()).spawn().unwrap()
    }

    fn names(&self, folder: &str) -> Vec<String> {
        self.path(folder)
            .read_dir()
            .unwrap()
            .map(|entry| entry.unwrap().file_name().into_string().unwrap())
            .collect()
    }
}

#[test]
fn an_output_that_does_not_suit_is_refused_before_the_solve() {
    let (folder, begun) = (Folder::new(), Instant::now());
    folder.write("scene.toml", &SCENE.replace("steps = 4", "steps = 10_000_000"));
    for output in
        ["a.print.stl --thickness 9", "a.tgf", "a.beams.csv", "a.diagram.png", "a.png --colour stress"]
    {
        assert_eq!(folder.call(&format!("run scene.toml -o {output}")).0, 2, "{output}");
    }
    assert!(folder.call("fold miura -o a.plot.png").2.contains("will be no energy"));
    assert!(begun.elapsed() < Duration::from_secs(20) && folder.names("").len() == 2);
}

#[test]
fn an_output_that_suits_passes_its_trial() {
    let folder = Folder::new();
    folder.summary("run truss -o a.diagram.png -o a.beams.csv -o a.tgf -o a.glb -o a.obj -o a.ply -o a.off");
    assert!(folder.read("a.diagram.png").starts_with(b"\x89PNG"));
}

#[test]
fn a_gif_keeps_time_across_stages() {
    let folder = Folder::new();
    let stages = "[[stage]]\ndynamic = { time_step = 0.01, steps = 200 }\n[[stage]]\ndynamic = { time_step = 0.25, steps = 4 }";
    folder.write(
        "scene.toml",
        &format!("{}{stages}\n[picture]\nsize = [64, 64]", SCENE.split("[dynamic]").next().unwrap()),
    );
    folder.summary("run scene.toml -o a.gif");
    let frames = gif::Decoder::new(std::fs::File::open(folder.path("a.gif")).unwrap()).unwrap();
    let mut delays = Vec::from_iter(frames.into_iter().map(|frame| frame.unwrap().delay));
    delays.pop();
    assert_eq!((delays.iter().sum::<u16>(), &delays[delays.len() - 3..]), (300, &[25; 3][..]));
}

#[test]
#[cfg(unix)]
fn an_interrupt_leaves_no_hidden_files() {
    use std::os::unix::process::ExitStatusExt;
    let folder = Folder::new();
    folder.write("scene.toml", &SCENE.replace("steps = 4", "steps = 20000"));
    let mut child = folder.start("run scene.toml -o a.pvd");
    while !folder.path("a_frames").is_dir() || folder.names("a_frames").is_empty() {
        assert!(child.try_wait().unwrap().is_none());
        std::thread::sleep(Duration::from_millis(1));
    }
    Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap();
    assert_eq!(child.wait().unwrap().signal(), Some(2));
    assert_eq!((folder.names("a_frames").len(), folder.names("").len()), (0, 3));
}

#[test]
#[cfg(unix)]
fn runs_take_turns_at_the_frames_of_a_pvd() {
    let folder = Folder::new();
    folder.write("long.toml", &SCENE.replace("steps = 4", "steps = 9"));
    folder.summary("run long.toml -o a.pvd");
    let (before, turn) = (folder.text("a.pvd"), std::fs::File::open(folder.path("a_frames")).unwrap());
    turn.lock().unwrap();
    let mut child = folder.start("run scene.toml -o a.pvd");
    std::thread::sleep(Duration::from_millis(500));
    assert_eq!(folder.text("a.pvd"), before);
    turn.unlock().unwrap();
    assert!(child.wait().unwrap().success() && folder.names("a_frames").len() == 5);
}

#[test]
#[cfg(target_os = "linux")]
fn what_cannot_fit_in_memory_exits_2() {
    assert!(Folder::new().call("pattern miura --rows 2236 --columns 2236").2.contains("5 million"));
    let script = "ulimit -v 500000; exec \"$0\" pattern miura --rows 2000 --columns 2000 --threads 1";
    let done = Command::new("sh").args(["-c", script, env!("CARGO_BIN_EXE_flexure")]).output().unwrap();
    assert!(done.status.code() == Some(2) && done.stderr.starts_with(b"error: out of memory"), "{done:?}");
}
