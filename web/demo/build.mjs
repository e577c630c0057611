// The demo is plain files, so that an agent can edit a copy and the page shows the change without a build.
export default ({ copy }) => copy("web/demo/app", "demo");
