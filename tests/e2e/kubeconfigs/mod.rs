//! Whatever kubeconfig and variables kubectl connects with, hullform and its `helm` connect with.
//! kubectl runs on each row too, so a row that expects the wrong thing fails.

mod certificates;
mod files;
mod logins;
mod proxies;
mod trial;
